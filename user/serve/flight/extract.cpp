#include "serve/flight/extract.hpp"

#include "domain/cgroup_path.hpp"
#include "trace/decoder.hpp"
#include "trace/writer.hpp"

#include <deque>
#include <unordered_set>

namespace ts {
namespace {

struct Extraction {
    Extraction(const DumpScope& wanted, std::string& bytes)
        : scope(wanted), writer([&bytes](const trace::Chunk& raw) {
              bytes += (bytes.empty() ? trace::file_header() : "") + trace::pack(raw);
          }) {}

    [[nodiscard]] bool wants(const GroupState& state) const {
        if (!scope.group || scope.group->id == state.id)
            return true;
        const Identity& own = scope.group->identity;
        const std::string_view pod = own.label("pod_uid");
        return is_within(state.identity.path, own.path) ||
               is_within(own.path, state.identity.path) ||
               (!pod.empty() && pod == state.identity.label("pod_uid"));
    }

    const DumpScope& scope;
    trace::Writer writer;
    std::unordered_set<GroupId> named; // These names have been written since the last snapshot.
};

class Extractor : public EventSink {
public:
    void add(const DumpScope& scope, std::string& bytes) {
        extractions_.emplace_back(scope, bytes);
    }

    void accept(const Event& event) override {
        if (const auto* snapshot = std::get_if<event::Snapshot>(&event.what))
            return restart(event.time, *snapshot->contents);
        if (const auto* named = std::get_if<event::Named>(&event.what)) {
            names_[named->cgroup->id] = named->cgroup;
            for (Extraction* extraction : started_)
                extraction->named.erase(named->cgroup->id);
            return;
        }
        if (std::holds_alternative<event::End>(event.what))
            return;
        if (const auto* appeared = std::get_if<event::Appeared>(&event.what))
            route(*appeared->state);
        const auto* usage = std::get_if<event::Usage>(&event.what);
        const auto* neighbour = std::get_if<event::NeighbourWait>(&event.what);
        for (Extraction* extraction : event.group == 0 ? started_ : routes_[event.group]) {
            if (usage != nullptr || neighbour != nullptr)
                write_name(*extraction, usage != nullptr ? usage->member : neighbour->cgroup,
                           event.time);
            extraction->writer.accept(event);
        }
    }

    void end(Time time) {
        for (Extraction* extraction : started_)
            extraction->writer.accept({time, 0, event::End{}});
    }

private:
    const std::vector<Extraction*>& route(const GroupState& state) {
        std::vector<Extraction*>& extractions = routes_[state.id] = started_;
        std::erase_if(extractions,
                      [&](const Extraction* extraction) { return !extraction->wants(state); });
        return extractions;
    }

    void restart(Time time, const event::Snapshot::Contents& whole) {
        using Contents = event::Snapshot::Contents;
        std::unordered_map<Extraction*, Contents> parts;
        started_.clear();
        for (Extraction& extraction : extractions_) {
            extraction.named.clear();
            if (time >= extraction.scope.from)
                parts[started_.emplace_back(&extraction)] = {whole.host, whole.unix_offset, {}};
        }
        for (const NamedCgroup& other : whole.others)
            names_[other.id] = std::make_shared<NamedCgroup>(other);
        for (const GroupState& state : whole.groups) {
            for (Extraction* extraction : route(state))
                parts[extraction].groups.push_back(state);
        }
        for (auto& [extraction, part] : parts)
            extraction->writer.accept(
                {time, 0, event::Snapshot{std::make_shared<Contents>(std::move(part))}});
    }

    // A name is written only when it is needed. All of a node's names would be most of one group's
    // trace.
    void write_name(Extraction& extraction, GroupId id, Time time) {
        if (const auto found = names_.find(id);
            found != names_.end() && extraction.named.insert(id).second)
            extraction.writer.accept({time, 0, event::Named{found->second}});
    }

    std::deque<Extraction> extractions_;
    std::vector<Extraction*> started_;
    std::unordered_map<GroupId, std::vector<Extraction*>> routes_;
    std::unordered_map<GroupId, std::shared_ptr<const NamedCgroup>> names_;
};

} // namespace

std::vector<std::string> extract_traces(const History& history, std::span<const DumpScope> scopes) {
    std::vector<std::string> files(scopes.size());
    Extractor extractor;
    for (std::size_t i = 0; i < scopes.size(); ++i)
        extractor.add(scopes[i], files[i]);
    trace::FrameTable frames;
    for (const auto& chunk : history)
        trace::decode(chunk->header, chunk->bytes, frames, extractor);
    if (!history.empty())
        extractor.end(history.back()->header.last);
    return files;
}

} // namespace ts
