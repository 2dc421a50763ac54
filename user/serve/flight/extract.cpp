#include "serve/flight/extract.hpp"

#include "domain/cgroup_path.hpp"
#include "trace/decoder.hpp"
#include "trace/writer.hpp"

#include <deque>
#include <unordered_set>

namespace ts {
namespace {

struct Cut {
    Cut(const Excerpt& wanted, std::string& bytes)
        : excerpt(wanted), writer([&bytes](const trace::Chunk& raw) {
              bytes += (bytes.empty() ? trace::file_header() : "") + trace::pack(raw);
          }) {}

    [[nodiscard]] bool wants(const GroupState& state) const {
        if (!excerpt.group || excerpt.group->id == state.id)
            return true;
        const Identity& own = excerpt.group->identity;
        const std::string_view pod = own.label("pod_uid");
        return is_within(state.identity.path, own.path) ||
               is_within(own.path, state.identity.path) ||
               (!pod.empty() && pod == state.identity.label("pod_uid"));
    }

    const Excerpt& excerpt;
    trace::Writer writer;
    std::unordered_set<GroupId> named; // These names have been written since the last snapshot.
};

class Cutter : public EventSink {
public:
    void add(const Excerpt& excerpt, std::string& bytes) { cuts_.emplace_back(excerpt, bytes); }

    void accept(const Event& event) override {
        if (const auto* snapshot = std::get_if<event::Snapshot>(&event.what))
            return restart(event.time, *snapshot->contents);
        if (const auto* named = std::get_if<event::Named>(&event.what)) {
            names_[named->cgroup->id] = named->cgroup;
            for (Cut* truncated : begun_)
                truncated->named.erase(named->cgroup->id);
            return;
        }
        if (std::holds_alternative<event::End>(event.what))
            return;
        if (const auto* appeared = std::get_if<event::Appeared>(&event.what))
            route(*appeared->state);
        const auto* usage = std::get_if<event::Usage>(&event.what);
        const auto* neighbour = std::get_if<event::NeighbourWait>(&event.what);
        for (Cut* truncated : event.group == 0 ? begun_ : routes_[event.group]) {
            if (usage != nullptr || neighbour != nullptr)
                name(*truncated, usage != nullptr ? usage->member : neighbour->cgroup, event.time);
            truncated->writer.accept(event);
        }
    }

    void end(Time time) {
        for (Cut* truncated : begun_)
            truncated->writer.accept({time, 0, event::End{}});
    }

private:
    const std::vector<Cut*>& route(const GroupState& state) {
        std::vector<Cut*>& cuts = routes_[state.id] = begun_;
        std::erase_if(cuts, [&](const Cut* truncated) { return !truncated->wants(state); });
        return cuts;
    }

    void restart(Time time, const event::Snapshot::Contents& whole) {
        using Contents = event::Snapshot::Contents;
        std::unordered_map<Cut*, Contents> parts;
        begun_.clear();
        for (Cut& truncated : cuts_) {
            truncated.named.clear();
            if (time >= truncated.excerpt.from)
                parts[begun_.emplace_back(&truncated)] = {whole.host, whole.unix_offset, {}};
        }
        for (const NamedCgroup& other : whole.others)
            names_[other.id] = std::make_shared<NamedCgroup>(other);
        for (const GroupState& state : whole.groups) {
            for (Cut* truncated : route(state))
                parts[truncated].groups.push_back(state);
        }
        for (auto& [truncated, part] : parts)
            truncated->writer.accept(
                {time, 0, event::Snapshot{std::make_shared<Contents>(std::move(part))}});
    }

    // A name is written only when it is needed. All of a node's names would be most of one group's
    // trace.
    void name(Cut& truncated, GroupId id, Time time) {
        if (const auto found = names_.find(id);
            found != names_.end() && truncated.named.insert(id).second)
            truncated.writer.accept({time, 0, event::Named{found->second}});
    }

    std::deque<Cut> cuts_;
    std::vector<Cut*> begun_;
    std::unordered_map<GroupId, std::vector<Cut*>> routes_;
    std::unordered_map<GroupId, std::shared_ptr<const NamedCgroup>> names_;
};

} // namespace

std::vector<std::string> cut_excerpts(const History& history, std::span<const Excerpt> excerpts) {
    std::vector<std::string> files(excerpts.size());
    Cutter cutter;
    for (std::size_t i = 0; i < excerpts.size(); ++i)
        cutter.add(excerpts[i], files[i]);
    for (const auto& chunk : history)
        trace::decode(chunk->header, chunk->bytes, cutter);
    if (!history.empty())
        cutter.end(history.back()->header.last);
    return files;
}

} // namespace ts
