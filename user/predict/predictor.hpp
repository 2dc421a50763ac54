// A Predictor simulates one group's recorded demand under other settings. It replays each setting
// several times, to find the range that the trace leaves open.
#pragma once

#include "predict/relatives.hpp"
#include "predict/variant.hpp"

#include <functional>

namespace ts {

// A setting that is left out keeps its recorded value.
struct Change {
    // If the inner value is empty, the limit is removed.
    std::optional<std::optional<std::int64_t>> millicores = {};
    std::optional<Duration> period = {};
    std::optional<Duration> burst = {};
    std::optional<std::uint32_t> threads = {};
    // If the group's pod has a limit of its own, that rises by as much as the group's.
    bool raises_pod = false;
    std::optional<PhaseKind> phase = {}; // If this is set, only that phase is predicted.
    bool operator==(const Change&) const = default;
};

class Predictor {
public:
    using Look = std::function<void(const Summary&)>;

    // `group` is one of the groups in `recorded`, and both must outlive the Predictor.
    Predictor(TraceDemand trace_demand, const Summary& recorded, const GroupSummary& group);
    Predictor(const Predictor&) = delete;
    Predictor& operator=(const Predictor&) = delete;
    ~Predictor() = default;

    // Returns the replay of the recorded settings, with its check and its caveats.
    // The replay has a range only if `with_range` is true.
    [[nodiscard]] Forecast check(bool with_range = true) const;
    [[nodiscard]] bool replay_is_close() const { return calibration_.is_close; }

    // These throw a usage Error for a limit that the kernel would reject.
    [[nodiscard]] Limit limit_after(const Change& change) const;
    // `look` is called with the result of each replay.
    [[nodiscard]] Prediction predict(const Change& change, const Look& look = {}) const;
    // This is quicker, because its range holds only one likely result.
    [[nodiscard]] Prediction predict_likely(const Change& change) const;
    // Returns whether every replay for the top of the range passes the test.
    [[nodiscard]] bool always(const Change& change,
                              const std::function<bool(const Summary&)>& test) const;

    [[nodiscard]] std::uint32_t threads() const { return model_.threads; }
    [[nodiscard]] Cpu node_cpus() const { return host_.cpus; }
    // Returns the phase by which a goal is judged, or nothing if the trace has only one phase.
    [[nodiscard]] std::optional<PhaseKind> main_phase() const;

private:
    void choose_threads();
    [[nodiscard]] std::uint32_t threads_after(const Change& change, Prediction& prediction) const;
    [[nodiscard]] simulator::Setup setup_for(std::size_t part, const std::optional<Change>& change,
                                             const Variant& variant, Prediction& prediction) const;
    // With no change, this replays the recorded limits.
    [[nodiscard]] Prediction replay(const std::optional<Change>& change,
                                    const Variant& variant) const;
    [[nodiscard]] Prediction replay_all(const std::optional<Change>& change,
                                        const Look& look) const;
    [[nodiscard]] std::vector<Caveat> caveats() const;

    const Summary& recorded_;
    const GroupSummary& group_;
    TraceDemand trace_demand_;
    Demand& demand_;
    Host host_;
    std::vector<Cpu> usable_cpus_;
    std::optional<LanguageRuntime> runtime_;
    Model model_;
    std::optional<Relatives> relatives_;
    Calibration calibration_;
};

} // namespace ts
