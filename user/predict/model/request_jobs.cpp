#include "predict/model/request_jobs.hpp"

#include "base/units.hpp"
#include "predict/model/request_pauses.hpp"

#include <numeric>

namespace ts {

using namespace std::chrono_literals;
using simulator::Job;

RequestJobs::RequestJobs(const Packed& packed, Duration tick)
    : activity_(packed.activity), costs_(request_costs(activity_, tick)),
      closed_loop_(find_closed_loop(activity_.requests)) {}

double RequestJobs::background_share() const {
    const Duration background = std::reduce(costs_.background.begin(), costs_.background.end());
    return ratio(background,
                 background + std::reduce(costs_.by_request.begin(), costs_.by_request.end()));
}

// Background work, such as garbage collection, is replayed in the period in which it was done. Most
// of it is caused by requests, so it is likely to come with them.
void RequestJobs::add_background(JobList& list, Assumption assumption, std::uint32_t pool) const {
    const auto add = [&](Duration work, auto time_of) {
        const Duration::rep pieces =
            std::min<Duration::rep>(work / 3ms + 1, 4 * Duration::rep{pool});
        for (Duration::rep number = 0; number < pieces; ++number)
            list.background.push_back({time_of(number, pieces), work / pieces});
    };
    const std::vector<ServedRequest>& requests = activity_.requests;
    for (std::size_t i = 0; i < activity_.readings.size(); ++i) {
        const UsageReading& reading = activity_.readings[i];
        const Duration work = costs_.background[i];
        const Time start = std::max(reading.start, reading.end - std::max<Duration>(work, 100ms));
        const auto first = std::ranges::lower_bound(requests, start, {}, &ServedRequest::start);
        const auto count =
            std::ranges::lower_bound(requests, reading.end, {}, &ServedRequest::start) - first;
        if (work >= 10us)
            add(work, [&](Duration::rep number, Duration::rep pieces) {
                if (count == 0 || assumption == Assumption::even)
                    return assumption == Assumption::at_once
                               ? start
                               : start + (reading.end - start) * number / pieces;
                const auto index = assumption == Assumption::at_once ? 0 : count * number / pieces;
                // It comes just after the request, so that the request is served first.
                return first[index].start + 100us;
            });
    }
    for (const Job& peak : costs_.peaks)
        add(peak.work, [&](Duration::rep /*number*/, Duration::rep /*pieces*/) {
            return peak.arrival + 100us;
        });
    std::ranges::stable_sort(list.background, {}, &Job::arrival);
}

JobList RequestJobs::jobs(Assumption assumption, std::uint32_t pool) const {
    JobList list{{}, simulator::Pacing::open_loop, true, 0, costs_.threads_per_request};
    if (closed_loop_) {
        list.pacing = simulator::Pacing::closed_loop;
        list.clients = closed_loop_->clients;
    }
    const std::vector<Duration> pauses = request_pauses(activity_, costs_, pool);
    const Duration mean_cost = std::reduce(costs_.by_request.begin(), costs_.by_request.end()) /
                               std::max<Duration::rep>(std::ssize(pauses), 1);
    list.jobs.reserve(pauses.size());
    for (std::size_t i = 0; i < pauses.size(); ++i) {
        const ServedRequest& request = activity_.requests[i];
        const Duration cost = costs_.with_spread[i];
        list.jobs.push_back(
            {request.start, request.is_answered ? cost : std::max(cost, mean_cost), Job::any_cpu,
             true, simulator::to_short_duration(request.is_answered ? pauses[i] : Duration()),
             simulator::to_short_duration(closed_loop_ ? closed_loop_->gaps[i] : Duration())});
    }
    add_background(list, assumption, pool);
    return list;
}

} // namespace ts
