// A Profile holds one group's samples as a tree of calls, counted apart for the periods that
// stalled and for the calm ones.
#pragma once

#include "analysis/detect/results.hpp"
#include "analysis/profile/gaps.hpp"
#include "analysis/profile/known_code.hpp"

#include <map>
#include <unordered_map>

namespace ts {

enum class During : std::uint8_t { all, stalled, calm };

struct SampleCounts {
    std::uint64_t stalled = 0;
    std::uint64_t calm = 0;

    [[nodiscard]] std::uint64_t in(During during = During::all) const {
        return (during != During::calm ? stalled : 0) + (during != During::stalled ? calm : 0);
    }
    SampleCounts& operator+=(const SampleCounts& more) {
        stalled += more.stalled;
        calm += more.calm;
        return *this;
    }
};

// A Function is a frame, or the name of a thread, with which every path in the tree begins.
struct Function {
    Frame frame;
    bool is_thread = false;
    bool is_standard_library = false;
    RuntimeWork work = RuntimeWork::none;
};

struct CallNode {
    std::uint32_t parent = 0; // A parent comes before its children. Node 0 is the root.
    std::uint32_t function = 0;
    std::uint8_t depth = 0;
    bool is_recursive = false;            // One of its callers is the same function.
    RuntimeWork work = RuntimeWork::none; // A node inherits this from its callers.
    SampleCounts running = {};            // In these samples, this node was the innermost.
};

struct TimedSample {
    Time time;
    std::uint32_t node = 0;
    bool in_stalled_period = false;
};

// The profiles of one trace share this, which bounds their memory.
struct ProfileRoom {
    // When one of these two is used up, the new part of each stack becomes "[other]".
    std::size_t nodes = 1'000'000;
    std::size_t name_bytes = 32U << 20U;

    bool keeps_times = false;
    std::size_t max_timed_samples = 400'000;
    std::size_t timed_samples = 0;
    std::size_t profiles = 0;
};

class Profile {
public:
    explicit Profile(std::shared_ptr<ProfileRoom> room = std::make_shared<ProfileRoom>());

    void add(const StackSample& sample);

    [[nodiscard]] const SampleCounts& samples() const { return samples_; }
    [[nodiscard]] const std::vector<CallNode>& nodes() const { return nodes_; }
    [[nodiscard]] const std::vector<Function>& functions() const { return functions_; }
    [[nodiscard]] const std::map<Gap, SampleCounts>& gaps() const { return gaps_; }
    // The samples of one period are alike, so they say less than their number suggests. This
    // returns how many periods with equally many samples would say as much.
    [[nodiscard]] double effective_periods(During during) const;

    // A long trace keeps the time of only one sample in every `thinning()`.
    [[nodiscard]] const std::vector<TimedSample>& timed_samples() const { return timed_; }
    [[nodiscard]] std::uint64_t thinning() const { return thinning_; }

private:
    static constexpr std::uint32_t other_function = 0;

    std::uint32_t index_of(Function function);
    std::uint32_t index_of(const std::shared_ptr<const Frame>& frame, Language language);
    std::uint32_t child_of(std::uint32_t parent, std::uint32_t function);
    void keep_time(const TimedSample& sample);

    std::shared_ptr<ProfileRoom> room_;
    SampleCounts samples_;
    SampleCounts squares_; // These add up the square of each period's number of samples.
    std::vector<CallNode> nodes_;
    std::vector<Function> functions_;
    std::map<Gap, SampleCounts> gaps_;
    std::vector<TimedSample> timed_;
    std::uint64_t thinning_ = 1;

    std::unordered_map<std::uint64_t, std::uint32_t>
        children_; // The key is a parent and a function.
    std::unordered_map<std::string, std::uint32_t> by_name_;
    std::unordered_map<std::shared_ptr<const Frame>, std::uint32_t> by_frame_;
};

} // namespace ts
