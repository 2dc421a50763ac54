"""The limits that other tools would set, in millicores, by the formulas in their sources."""

import bisect
import math

# A Usage is a list of times, each with the CPU seconds used until then.
Usage = list[tuple[float, float]]


def _rates(usage: Usage, seconds: float) -> list[float]:
    """Returns the mean of each stretch of that length, or of all the time if that is shorter."""

    times = [time for time, _ in usage]
    count = max(1, int((times[-1] - times[0]) / seconds + 0.01))
    ends = [bisect.bisect_left(times, times[0] + step * seconds - 1) for step in range(count + 1)]
    points = [usage[min(end, len(usage) - 1)] for end in ends]
    return [
        (after - before) / (end - start)
        for (start, before), (end, after) in zip(points, points[1:])
    ]


def _millicores(cores: float) -> int:
    return math.ceil(1000 * cores - 1e-9)


def krr_simple_limit(usage: Usage) -> int:
    """KRR takes the 96th percentile of the means of 75 s."""
    rates = sorted(_rates(usage, 75))
    place = 0.96 * (len(rates) - 1)
    low, high = rates[math.floor(place)], rates[math.ceil(place)]
    return max(10, _millicores(low + (high - low) * (place % 1)))


def vpa_target(usage: Usage) -> int:
    """The VPA adds 15% to the end of the histogram's bucket that has the 90th percentile."""
    rates = sorted(_rates(usage, 60))
    bucket = math.floor(math.log(rates[math.ceil(0.9 * len(rates)) - 1] * 5 + 1, 1.05))
    end = math.floor(1000 * 0.01 * (1.05 ** (bucket + 1) - 1) / 0.05 + 1e-9)
    return max(25, math.floor(end * 1.15))


def twice_the_peak(usage: Usage) -> int:
    """The peak is the highest mean of a minute, as a dashboard shows it."""
    return max(10, _millicores(2 * max(_rates(usage, 60))))


PEERS = {
    "KRR's simple_limit": krr_simple_limit, "the VPA's target": vpa_target,
    "peak × 2": twice_the_peak,
}
