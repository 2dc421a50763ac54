// Who runs and who waits. The kernel's counts leave out different threads under each model; this
// puts them back, and tells the changes as Runnable, Throttled and Waiting events.
#pragma once

#include "capture/translate/cgroup_tree.hpp"
#include "capture/translate/record.hpp"

namespace ts {

class Occupancy {
public:
    Occupancy(KernelModel model, EventSink& sink)
        : parks_threads_(model != KernelModel::classic), sink_(sink) {}

    void set_count(Node& node, Cpu cpu, std::uint32_t runnable, bool running, Time time);
    void apply_census(Node& node, const ts_census_record& census);
    // Tells the last census again, so that the period that it also begins has a sample.
    void repeat_sample(Node& node);
    void throttle(Node& node, Cpu cpu, Time time);
    void release(Node& node, Cpu cpu, Time time);

    // `node` is the thread's nearest limited group, if it has one.
    void park(Node* node, Cpu cpu, std::uint32_t tid);
    void arrive(Node* node, const ts_thread_record& move, Time time);

    // Forgets the node's throttles and parked threads, and tells nothing.
    void clear(Node& node, Time time);

    // Call when every record of one moment has been applied.
    void tell_changes(Time time);

private:
    struct Parked {
        std::uint32_t tid;
        Node* node;
    };

    void mark_changed(Node& node);
    void hide(Node* from, Cpu cpu, std::uint32_t before, std::uint32_t after);
    void update(Node& node, Cpu cpu);
    template <typename Test> void unpark_if(Cpu cpu, Test test);
    void tell(Node& node, Time time);

    bool parks_threads_;
    EventSink& sink_;
    std::vector<std::vector<Parked>> parked_; // by CPU
    std::vector<Node*> changed_;
};

} // namespace ts
