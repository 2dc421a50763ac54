// The format of pprof, which is a compressed protocol buffer. The numbers of its fields are those
// of proto/profile.proto in github.com/google/pprof.
#include "base/encoding.hpp"
#include "base/text.hpp"
#include "output/format.hpp"
#include "output/profile/wording.hpp"

#include <protozero/pbf_writer.hpp>

#include <array>

namespace ts {
namespace {

using Message = protozero::pbf_writer;

namespace in_profile {
constexpr protozero::pbf_tag_type sample_type = 1, sample = 2, mapping = 3, location = 4,
                                  function = 5, string = 6, time = 9, duration = 10,
                                  period_type = 11, period = 12, comment = 13;
}
namespace in_value_type {
constexpr protozero::pbf_tag_type type = 1, unit = 2;
}
namespace in_sample {
constexpr protozero::pbf_tag_type locations = 1, values = 2, label = 3;
}
namespace in_label {
constexpr protozero::pbf_tag_type key = 1, text = 2;
}
namespace in_mapping {
constexpr protozero::pbf_tag_type id = 1, file = 5, has_functions = 7;
}
namespace in_location {
constexpr protozero::pbf_tag_type id = 1, mapping = 2, line = 4;
}
namespace in_line {
constexpr protozero::pbf_tag_type function = 1;
}
namespace in_function {
constexpr protozero::pbf_tag_type id = 1, name = 2;
}

class PprofWriter {
public:
    explicit PprofWriter(const Summary& summary) : interval_(summary.host.sample_interval) {
        index_of("");
        add_value_type(in_profile::sample_type, "samples", "count");
        add_value_type(in_profile::sample_type, "cpu", "nanoseconds");
        add_value_type(in_profile::period_type, "cpu", "nanoseconds");
        profile_.add_int64(in_profile::period, interval_.count());
        profile_.add_int64(in_profile::time, summary.wall_start.time_since_epoch().count());
        profile_.add_int64(in_profile::duration, summary.duration.count());
    }

    void add_comment(const std::string& text) {
        profile_.add_int64(in_profile::comment, index_of(text));
    }

    void add_group(const GroupSummary& group, During during) {
        const Profile& profile = *group.profile;
        std::vector<std::uint64_t> ids(profile.functions().size());
        for (const CallNode& leaf : profile.nodes()) {
            if (leaf.running.in(during) == 0)
                continue;
            // The thread's name is a label, and not a frame.
            std::vector<std::uint64_t> locations;
            const CallNode* node = &leaf;
            for (; node->depth > 1; node = &profile.nodes()[node->parent]) {
                std::uint64_t& id = ids[node->function];
                locations.push_back(id = id != 0 ? id : id_of(profile.functions()[node->function]));
            }
            const std::string thread = label_of(profile.functions()[node->function]);
            if (during != During::calm)
                add_sample(locations, leaf.running.stalled, group, thread, "stalled");
            if (during != During::stalled)
                add_sample(locations, leaf.running.calm, group, thread, "calm");
        }
    }

    std::string finish() {
        for (const std::string* text : strings_)
            profile_.add_string(in_profile::string, *text);
        return Gzip().pack(bytes_, true);
    }

private:
    std::int64_t index_of(std::string_view text) {
        const auto [found, is_new] = indexes_.try_emplace(printable(text), strings_.size());
        if (is_new)
            strings_.push_back(&found->first);
        return found->second;
    }

    void add_value_type(protozero::pbf_tag_type field, const char* type, const char* unit) {
        Message message(profile_, field);
        message.add_int64(in_value_type::type, index_of(type));
        message.add_int64(in_value_type::unit, index_of(unit));
    }

    // With `has_functions`, pprof does not look for the file on the reader's machine.
    std::uint64_t mapping_of(const std::string& file) {
        const auto [found, is_new] = mappings_.try_emplace(file, mappings_.size() + 1);
        if (is_new) {
            Message mapping(profile_, in_profile::mapping);
            mapping.add_uint64(in_mapping::id, found->second);
            mapping.add_int64(in_mapping::file, index_of(file));
            mapping.add_bool(in_mapping::has_functions, true);
        }
        return found->second;
    }

    // A trace has no addresses or lines, so each function has one location, with the same id.
    std::uint64_t id_of(const Function& function) {
        const std::int64_t name = index_of(label_of(function));
        const std::uint64_t mapping = mapping_of(place_of(function));
        const auto [found, is_new] = functions_.try_emplace({name, mapping}, functions_.size() + 1);
        const std::uint64_t id = found->second;
        if (!is_new)
            return id;
        {
            Message message(profile_, in_profile::function);
            message.add_uint64(in_function::id, id);
            message.add_int64(in_function::name, name);
        }
        Message location(profile_, in_profile::location);
        location.add_uint64(in_location::id, id);
        location.add_uint64(in_location::mapping, mapping);
        Message(location, in_location::line).add_uint64(in_line::function, id);
        return id;
    }

    void add_sample(const std::vector<std::uint64_t>& locations, std::uint64_t count,
                    const GroupSummary& group, std::string_view thread, std::string_view period) {
        if (count == 0)
            return;
        Message sample(profile_, in_profile::sample);
        sample.add_packed_uint64(in_sample::locations, locations.begin(), locations.end());
        const auto samples = static_cast<std::int64_t>(count);
        const std::array values{samples, samples * interval_.count()};
        sample.add_packed_int64(in_sample::values, values.begin(), values.end());
        using Pair = std::pair<std::string_view, std::string_view>;
        for (const auto& [key, text] : {Pair("group", group.info.identity.name),
                                        Pair("thread", thread), Pair("period", period)}) {
            Message label(sample, in_sample::label);
            label.add_int64(in_label::key, index_of(key));
            label.add_int64(in_label::text, index_of(text));
        }
    }

    Duration interval_;
    std::string bytes_;
    Message profile_{bytes_};
    std::unordered_map<std::string, std::int64_t> indexes_;
    std::vector<const std::string*> strings_;
    std::map<std::string, std::uint64_t> mappings_;
    std::map<std::pair<std::int64_t, std::uint64_t>, std::uint64_t> functions_;
};

void write_pprof(Output& output, const ProfileView& profiles, const ViewOptions& /*view*/) {
    PprofWriter writer(profiles.summary);
    for (const GroupSummary* group : profiles.groups) {
        writer.add_group(*group, profiles.during);
        for (const std::string& note : profile_notes(*group, profiles.summary, profiles.during))
            writer.add_comment(group->info.identity.name + ": " + note);
    }
    output.write(writer.finish());
}

} // namespace

Format pprof_format() {
    return {.name = "pprof",
            .file_ending = ".pprof",
            .other_file_ending = ".pb.gz",
            .is_for_terminals = false,
            .adds_groups_up = true,
            .profile = write_pprof};
}

} // namespace ts
