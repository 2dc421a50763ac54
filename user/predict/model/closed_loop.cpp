#include "predict/model/closed_loop.hpp"

#include "base/units.hpp"

#include <numeric>
#include <queue>
#include <unordered_map>
#include <utility>

namespace ts {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t none = SIZE_MAX;
// A Chain gives, for each request, the index of its client's previous request, or `none`.
using Chain = std::vector<std::size_t>;

// Follows each connection, if a fixed set of connections was used about equally. A pool that opens
// connections when it needs them uses some far more than others.
std::optional<Chain> chain_by_connection(const std::vector<ServedRequest>& requests) {
    std::unordered_map<std::uint32_t, std::pair<std::size_t, std::size_t>> last_and_count;
    Chain chain;
    for (const ServedRequest& request : requests) {
        auto& [last, count] = last_and_count[request.connection];
        chain.push_back(count++ > 0 ? last : none);
        last = chain.size() - 1;
    }
    std::vector<std::size_t> counts;
    counts.reserve(last_and_count.size());
    for (const auto& [connection, entry] : last_and_count)
        counts.push_back(entry.second);
    std::ranges::sort(counts);
    const std::size_t low = counts[counts.size() / 4];
    if (last_and_count.contains(0) || low < 10 || counts.back() > 2 * low)
        return std::nullopt;
    return chain;
}

// Lets each reply, in order, be followed by the next request.
Chain chain_in_order(const std::vector<ServedRequest>& requests, std::size_t clients) {
    Chain by_end(requests.size());
    std::iota(by_end.begin(), by_end.end(), 0);
    std::ranges::stable_sort(by_end, {}, [&](std::size_t index) { return requests[index].end; });
    by_end.insert(by_end.begin(), clients, none);
    by_end.resize(requests.size());
    return by_end;
}

// With N clients, requests arrive at a rate that is proportional to N minus the requests in
// progress. This fits a line to the rate, and returns N if the line clearly falls.
std::optional<std::size_t> clients_from_rate(const std::vector<ServedRequest>& requests) {
    std::priority_queue<Time, std::vector<Time>, std::greater<>> ends;
    double seconds = 0;
    double sum = 0;
    double squares = 0;
    double arrivals = 0;
    double sum_at_arrivals = 0;
    std::size_t most = 0;
    Time now = requests.front().start;
    const auto advance = [&](Time time) {
        const double length = ratio(time - std::exchange(now, time), 1s);
        const auto open = static_cast<double>(ends.size());
        seconds += length;
        sum += length * open;
        squares += length * open * open;
    };
    for (const ServedRequest& request : requests) {
        for (; !ends.empty() && ends.top() <= request.start; ends.pop())
            advance(ends.top());
        advance(request.start);
        ++arrivals;
        sum_at_arrivals += static_cast<double>(ends.size());
        ends.push(request.end);
        most = std::max(most, ends.size());
    }
    const double mean = sum / std::max(seconds, 1e-9);
    const double variance = squares / std::max(seconds, 1e-9) - mean * mean;
    // Requests that arrive at their own times find the mean, or more if they come in batches.
    const double shortfall = mean - sum_at_arrivals / arrivals;
    if (shortfall <= 3 * std::sqrt(std::max(variance, 0.0) / arrivals) + 1e-3)
        return std::nullopt;
    const double clients = mean + variance / shortfall;
    if (clients > 8.0 * static_cast<double>(most))
        return std::nullopt;
    return std::max(most, static_cast<std::size_t>(std::lround(clients)));
}

// Returns the standard deviation of `time_of(i)`, for each index from `first` up to `end`.
double deviation_of(std::size_t first, std::size_t end, const auto& time_of) {
    double sum = 0;
    double squares = 0;
    for (std::size_t i = first; i < end; ++i) {
        const double value = ratio(time_of(i), 1ms);
        sum += value;
        squares += value * value;
    }
    const auto count = static_cast<double>(end - first);
    return std::sqrt(std::max(squares / count - sum * sum / count / count, 0.0));
}

// A client that sends at a fixed rate also avoids its own requests. But its requests keep their
// distance from each other far better than they keep their distance from the replies.
bool has_fixed_rate(const std::vector<ServedRequest>& requests, std::size_t clients) {
    constexpr std::size_t max_tries = 64;
    if (requests.size() < 4 * clients)
        return true;
    const Chain chain = chain_in_order(requests, clients);
    const double from_replies = deviation_of(clients, requests.size(), [&](std::size_t i) {
        return requests[i].start - requests[chain[i]].end;
    });
    // If the requests come in batches, the distance must be a whole number of batches.
    for (std::size_t distance = clients; distance <= clients + std::min(clients, max_tries);
         ++distance) {
        if (2 * deviation_of(distance, requests.size(),
                             [&](std::size_t i) {
                                 return requests[i].start - requests[i - distance].start;
                             }) <
            from_replies)
            return true;
    }
    return false;
}

} // namespace

std::optional<ClosedLoop> find_closed_loop(const std::vector<ServedRequest>& requests) {
    if (requests.empty())
        return std::nullopt;
    const std::optional<std::size_t> clients = clients_from_rate(requests);
    if (!clients || has_fixed_rate(requests, *clients))
        return std::nullopt;
    const Chain chain = chain_by_connection(requests).value_or(chain_in_order(requests, *clients));
    ClosedLoop loop;
    for (std::size_t i = 0; i < requests.size(); ++i) {
        const std::size_t previous = chain[i];
        loop.clients += previous == none ? 1 : 0;
        loop.gaps.push_back(previous == none ? Duration()
                                             : requests[i].start - requests[previous].end);
    }
    return loop;
}

} // namespace ts
