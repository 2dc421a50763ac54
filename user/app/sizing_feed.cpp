#include "app/sizing_feed.hpp"

#include "base/clock.hpp"
#include "domain/limit.hpp"
#include "node/names/cgroup_path_parser.hpp"

namespace ts {
namespace {

using namespace std::chrono_literals;

// A search walks all cgroups. It must still find a new one well within the meters' delay.
constexpr Duration min_search_interval = 1s;

bool is_container(const std::string& path) {
    const CgroupPathInfo info = parse_cgroup_path(path);
    return info.container_path == path && !info.is_conmon;
}

} // namespace

SizingFeed::SizingFeed(Probes& probes, Capture& capture, NameResolver& resolver,
                       const CpuMount& mount, sizing::Meters& meters, bool adds_unlimited)
    : capture_(capture), meters_(meters), adds_unlimited_(adds_unlimited), log_(probes.run_logs()),
      enricher_(
          resolver, mount, [this](GroupId id) { return !is_traced(id); }, *this) {
    for (const GroupId id : capture_.find_all_cgroups())
        existed_at_start_.insert(id);
    for (const auto& [id, node] : capture_.cgroups().nodes())
        existed_at_start_.insert(id);
    meters_.distrust_until(now());
    meters_.set_runs_known_until(now());
}

bool SizingFeed::is_traced(GroupId id) const {
    const CgroupNode* node = capture_.cgroups().find(id);
    return node != nullptr && node->group;
}

std::uint64_t SizingFeed::poll(Time now) {
    const std::uint64_t lost = log_.read(now, runs_);
    if (lost > 0)
        meters_.distrust_until(now);
    if (!capture_.has_started())
        return lost;
    update_cgroups();
    std::erase_if(runs_, [&](const CpuRun& run) {
        return meters_.add_run(run) || now - run.end > sizing::Meters::delay;
    });
    meters_.set_runs_known_until(now);
    if (!runs_.empty() && now >= next_search_) {
        next_search_ = now + min_search_interval;
        capture_.find_all_cgroups();
    }
    if (now >= next_clock_) {
        next_clock_ = now + 1s;
        enricher_.accept({capture_.time(), 0, event::Clock{}});
    }
    return lost;
}

// A container with no limit is found only after it has run.
Time SizingFeed::first_run_of(GroupId id) const {
    if (existed_at_start_.contains(id))
        return {};
    Time first = capture_.time();
    for (const CpuRun& run : runs_)
        first = run.cgroup == id ? std::min(first, run.start) : first;
    return first;
}

void SizingFeed::update_cgroups() {
    CgroupTree& tree = capture_.cgroups();
    if (std::exchange(tree_version_, tree.version()) == tree.version())
        return;
    std::erase_if(paths_, [&](const auto& known) {
        const GroupId id = known.first;
        if (tree.find(id) != nullptr)
            return false;
        meters_.forget_path(id);
        existed_at_start_.erase(id);
        if (unlimited_.contains(id))
            enricher_.accept({capture_.time(), id, event::Removed{}});
        return true;
    });
    for (const auto& [id, node] : tree.nodes()) {
        const auto identity = paths_.contains(id) ? std::nullopt : identity_of(node);
        if (!identity)
            continue;
        meters_.set_path(id, paths_[id] = identity->path);
        if (adds_unlimited_ && !node.group && is_container(identity->path))
            enricher_.accept({first_run_of(id), id,
                              event::Appeared{std::make_shared<GroupState>(GroupState{
                                  id, *identity, {{}, default_period}, {}, false, 0, 0, {}})}});
    }
}

void SizingFeed::accept(const Event& event) {
    if (const auto* appeared = std::get_if<event::Appeared>(&event.what)) {
        const GroupState& state = *appeared->state;
        meters_.on_group(unlimited_[state.id] = {state.id, state.identity, state.limit},
                         event.time);
    } else if (const auto* renamed = std::get_if<event::Renamed>(&event.what)) {
        GroupInfo& group = unlimited_.at(event.group);
        group.identity = *renamed->identity;
        // If the container has got a limit, the analyzer describes it from now on.
        if (!is_traced(group.id))
            meters_.on_group(group, event.time);
    } else if (std::holds_alternative<event::Removed>(event.what)) {
        meters_.on_removal(unlimited_.extract(event.group).mapped(), event.time);
    }
}

} // namespace ts
