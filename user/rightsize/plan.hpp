// A Plan holds the recommended limit and CPU request of every workload. docs/sizing.md gives the
// rules, and output/sizing/wording.hpp puts the results into words.
#pragma once

#include "rightsize/workload.hpp"

namespace ts::rightsize {

class Goals;

enum class Section : std::uint8_t {
    hurt,
    needs_request,
    give_back,
    gets_limit,
    leave_alone,
    too_little_data
};

constexpr auto all_sections =
    std::to_array({Section::hurt, Section::needs_request, Section::give_back, Section::gets_limit,
                   Section::leave_alone, Section::too_little_data});

std::string_view name_of(Section section);

// Returns whether a section is shown even if it is empty.
constexpr bool is_always_shown(Section section) {
    return section != Section::needs_request && section != Section::gets_limit;
}

struct Policy {
    Duration min_data{};           // With less data, nothing is lowered.
    bool adds_limits = false;      // A container with no limit gets one.
    bool allows_burstable = false; // A Guaranteed pod may lose its class.
};

// An AutoscalerChange holds the CPU request that the autoscaler's target is a share of.
struct AutoscalerChange {
    std::int64_t request_before = 0;
    std::int64_t request_after = 0;
};

// Amounts of CPU are in millicores, for one replica.
struct Sizing {
    Workload workload;
    std::string goal;
    Section section = Section::leave_alone;
    Fix fix = Fix::keep;
    bool is_checked = false;
    bool has_enough_data = false;

    Limit limit;
    std::optional<std::int64_t> request_before = {};
    std::optional<std::int64_t> request = {};
    bool sets_request = false;             // A patch must name the CPU request.
    std::optional<Estimate> expected = {}; // This is empty if the limit stays.

    bool is_held_by_startup = false;
    std::optional<std::int64_t> safe_limit = {}; // It has no limit, and could have this one.
    // This is the CPU request that the usage calls for, if the QoS class asks for a larger one.
    std::optional<std::int64_t> request_if_burstable = {};
    std::string qos_after = {}; // This is empty unless the class changes.
    std::optional<std::uint32_t> threads_after = {};
    std::optional<AutoscalerChange> autoscaler = {};

    [[nodiscard]] bool changes_limit() const { return limit != workload.limit; }
    [[nodiscard]] bool changes_anything() const { return changes_limit() || sets_request; }
    [[nodiscard]] bool lowers_anything() const {
        return fix == Fix::lower_limit || fix == Fix::set_limit || request < request_before;
    }
};

// A Total is in millicores, over all running replicas.
struct Total {
    std::int64_t before = 0;
    std::int64_t raised = 0;
    std::int64_t lowered = 0;
    std::size_t left_out = 0; // These workloads have no limit, or an unknown CPU request.

    [[nodiscard]] std::int64_t after() const { return before + raised - lowered; }
};

struct Plan {
    // The order is that of the sections, and the most important workload of each comes first.
    std::vector<Sizing> sizings;
    std::string goal;
    Policy policy;
    std::optional<Duration> window = {}; // This is set if the data is from Prometheus.
    WallTime end = {};                   // This is the end of the window.
    std::size_t traces = 0;
};

Plan make_plan(std::vector<Workload> workloads, const Goals& goals, const Policy& policy);

// These add up one section, or all of them.
Total request_total(const Plan& plan, std::optional<Section> section = {});
Total limit_total(const Plan& plan, std::optional<Section> section = {});

} // namespace ts::rightsize
