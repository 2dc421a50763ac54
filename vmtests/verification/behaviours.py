"""Defines the scenarios and the behaviours to measure. docs/kernels.md says how to add one.

A bound must hold wherever the refills fall between the ticks, because the kernel chooses that.
In an icount guest, a busy CPU can wait up to a tick for another, so bounds must allow for that.
"""

from math import ceil, inf
from statistics import mean, median

from .checking import BoundsByTick, behaviour
from .evidence import MS, Event, Evidence, Scenario, length_ms

SPIN = "work $G --cpus 1 --duration 1500ms"
BATCHES = (
    "work $G --pattern even --threads 3 --clump 3 --work 25ms --every 400ms --duration 1200ms"
    " --align 5ms --gap 10ms --cpus"
)
WEIGHT = "echo {} >$CG/$G/cpu.weight"
SHORT_QUOTA_MS = 6.6

SCENARIOS = {
    "spinner": Scenario(33, SPIN),
    "spinner_v1": Scenario(33, SPIN, cgroup=1),
    "short_period": Scenario(SHORT_QUOTA_MS, SPIN, period_ms=20),
    "sleeper": Scenario(50, "work $G --cpus 1 --pattern sleepy --work 2ms --every 10ms"),
    "rare_waker": Scenario(
        50, "work $G --cpus 1 --pattern even --work 20us --every 110ms --duration 3s"
    ),
    "bursting": Scenario(
        40,
        "if [ -e $CG/$G/cpu.max.burst ]; then echo 20000 >$CG/$G/cpu.max.burst;"
        " work $G --cpus 1 --pattern even --work 50ms --every 500ms --duration 1600ms; fi",
    ),
    "parent": Scenario(
        40,
        "make_group $G/a; make_group $G/b; work $G/a --cpus 1 --duration 1500ms >/dev/null &"
        " work $G/b --cpus 2 --duration 1500ms; wait $!",
    ),
    "contended": Scenario(
        None,
        "make_group $G/light; make_group $G/heavy; echo 300 >$CG/$G/heavy/cpu.weight;"
        " work $G/light --names light --cpus 1 --duration 1s &"
        " work $G/heavy --names heavy --cpus 1 --duration 1s; wait $!",
    ),
    "uncontended": Scenario(None, f"{WEIGHT.format(1)}; work $G --cpus 1 --duration 300ms"),
    "lightest": Scenario(50, f"{WEIGHT.format(1)}; {BATCHES} 1,2,3"),
    "heaviest": Scenario(50, f"{WEIGHT.format(10000)}; {BATCHES} 1,2,3"),
    "one_cpu": Scenario(50, f"{BATCHES} 1 --threads 1"),
    # The write comes a while after a refill, when the queue is sure to be throttled.
    "rewritten": Scenario(
        1,
        "start_work $G --cpus 1; until grep -q 'nr_throttled [1-9]' $CG/$G/cpu.stat; do sleep 0.1;"
        " done; sleep 0.1; set_limit $G 900000 1000000; sleep 0.01; kill_work",
        period_ms=1000,
    ),
    # This is one system call that computes for much longer than the quota.
    "in_kernel": Scenario(
        10,
        'taskset -c 1 sh -c "echo 0 >$CG/$G/cgroup.procs;'
        ' exec dd if=/dev/urandom of=/dev/null bs=2M count=1 2>/dev/null"',
    ),
    "in_debt": Scenario(12, "work $G --threads 3 --cpus 1,2,3 --duration 1500ms"),
}


def widened(low: float, high: float, per_ms: float) -> BoundsByTick:
    """Returns bounds for a tick of up to 4 ms, which grow by `per_ms` for each further ms."""

    def bounds(tick_ms: float) -> tuple[float, float]:
        more = per_ms * max(0, tick_ms - 4)
        return low - more, high + more

    return bounds


def periods_per_short_stall(tick_ms: float) -> int:
    """A debt is less than a tick, and a stall lasts until the refills have paid all of it."""
    return ceil(tick_ms / SHORT_QUOTA_MS)


def stalls_ms(evidence: Evidence) -> list[float]:
    return [length_ms(stall) for stall in evidence.of("stall")]


def steady_periods(evidence: Evidence) -> list[Event]:
    """Returns all periods but the first, which may also use a slice that was taken before it."""
    return evidence.of("period")[1:]


def share_used(evidence: Evidence) -> float:
    periods = steady_periods(evidence)
    return float(
        sum(period["used_ns"] for period in periods)
        / sum(period["budget_ns"] for period in periods)
    )


# The debts at the two ends differ by a tick at most. A tick of 4 ms is 0.93% of thirteen quotas.
@behaviour("The long-run average holds to the quota", "× quota", widened(0.99, 1.01, 1 / (13 * 33)))
def average(spinner: Evidence) -> float:
    return share_used(spinner)


# There is no lower bound, because every period may pay back a little of an earlier debt.
@behaviour("One period overshoots by a tick at most", "ticks", (-inf, 1.05))
def overshoot(spinner: Evidence) -> float:
    most = max(period["used_ns"] - period["budget_ns"] for period in steady_periods(spinner))
    return float(most / MS / spinner.tick_ms)


@behaviour("Refills come a period apart", "ms off", (0, 0.5))
def refill_spacing(spinner: Evidence) -> float:
    return max(abs(length_ms(period) - 100) for period in spinner.of("period"))


@behaviour("Threads resume at once after a refill", "ms late", (0, 1))
def resumption(spinner: Evidence) -> float:
    refills = [period["end_ns"] for period in spinner.of("period")]
    gaps = [gap for gap in spinner.threads[0]["gaps"] if refills[0] < gap["end_ns"] < refills[-1]]
    return float(
        max(
            gap["end_ns"] - max(refill for refill in refills if refill <= gap["end_ns"])
            for gap in gaps
            if length_ms(gap) > 20
        )
        / MS
    )


@behaviour("A slice brings the balance up to its size", "% do", (100, 100))
def slice_size(spinner: Evidence, sleeper: Evidence) -> float:
    # A slice is smaller if it empties the pool, or if the kernel asks for only the 1 ns that
    # avoids a throttle.
    slices = spinner.of("grant", kind="slice") + sleeper.of("grant", kind="slice")
    free = [grant for grant in slices if grant["pool_ns"] > 0 and grant["balance_ns"] != 1]
    return 100 * [grant["balance_ns"] for grant in free].count(spinner.slice_ms * MS) / len(free)


@behaviour("Unused runtime is returned, down to 1 ms", "ms kept", (1, 1))
def returns(sleeper: Evidence) -> float:
    return float(median(grant["balance_ns"] for grant in sleeper.of("grant", kind="return")) / MS)


@behaviour("Slices outlive their period", "slices a wake-up", (0, 0.5))
def no_expiry(rare_waker: Evidence) -> float:
    return len(rare_waker.of("grant", kind="slice")) / len(rare_waker.threads[0]["requests"])


@behaviour("Burst is banked, and capped", "× quota + burst", (1, 1))
def burst(bursting: Evidence) -> float:
    if not bursting.threads:
        raise NotImplementedError("this kernel has no burst")
    return float(max(period["budget_ns"] for period in bursting.of("period")) / (60 * MS))


# Each of two CPUs can owe a tick, against thirteen quotas.
@behaviour("A parent's limit binds its children", "× quota", widened(0.97, 1.03, 2 / (13 * 40)))
def nesting(parent: Evidence) -> float:
    return share_used(parent)


# In each of the two runs, thirteen stalls of 67 ms can be a tick longer or shorter in total.
@behaviour("Cgroup v1 and v2 agree", "× stall", widened(0.98, 1.02, 2 / (13 * 67)))
def versions(spinner_v1: Evidence, spinner: Evidence) -> float:
    return mean(stalls_ms(spinner_v1)[1:]) / mean(stalls_ms(spinner)[1:])


# The threads take turns at ticks, so each end of the second can give one of them a tick too much.
@behaviour(
    "Weights of 1 and 3 divide a contended CPU", "% to the first", widened(23, 27, 100 * 2 / 1000)
)
def contended_weights(contended: Evidence) -> float:
    # Each thread waits while the other runs, but only in the time when both exist.
    start = max(thread["start_ns"] for thread in contended.threads)
    end = min(thread["end_ns"] for thread in contended.threads)
    waited = {
        thread["name"]: sum(
            max(0, min(end, gap["end_ns"]) - max(start, gap["start_ns"])) for gap in thread["gaps"]
        )
        for thread in contended.threads
    }
    return float(100 * waited["heavy"] / sum(waited.values()))


@behaviour("The lowest weight gets all of an idle CPU", "%", (98, 100.5))
def idle_weight(uncontended: Evidence) -> float:
    [thread] = uncontended.threads
    return float(100 * thread["cpu_ns"] / MS / length_ms(thread))


# A stall of about 78 ms begins at a tick, and the two groups' refills have different phases.
@behaviour("Weights change no stall", "× stall", widened(0.9, 1.1, 1 / 78))
def weights_and_stalls(lightest: Evidence, heaviest: Evidence) -> float:
    return max(stalls_ms(lightest)) / max(stalls_ms(heaviest))


@behaviour("More CPUs do not cure a stall", "× stall", (1, inf))
def more_cpus(heaviest: Evidence, one_cpu: Evidence) -> float:
    return max(stalls_ms(heaviest)) / max(stalls_ms(one_cpu))


@behaviour(
    "A fifth of the period gives shorter stalls",
    "× stall",
    lambda tick_ms: (0.15, 0.25 * periods_per_short_stall(tick_ms)),
)
def shorter_stalls(short_period: Evidence, spinner: Evidence) -> float:
    return mean(stalls_ms(short_period)) / mean(stalls_ms(spinner))


@behaviour(
    "A fifth of the period gives more stalls",
    "× count",
    lambda tick_ms: (4.5 / periods_per_short_stall(tick_ms), 5.5),
)
def more_stalls(short_period: Evidence, spinner: Evidence) -> float:
    return len(stalls_ms(short_period)) / len(stalls_ms(spinner))


@behaviour("Writing the limit releases throttled queues", "ms late", (0, 1))
def release_on_write(rewritten: Evidence) -> float:
    written = [event for event in rewritten.events if event["type"] == "limit"][-1]["time_ns"]
    throttles = [event for event in rewritten.events if event["type"] == "throttle"]
    [held] = [
        throttle for throttle in throttles if throttle["start_ns"] < written <= throttle["end_ns"]
    ]
    return float((held["end_ns"] - written) / MS)


THROTTLED_IN_USER_MODE = ((2, inf), "it is stopped only on its return to user mode")


@behaviour(
    "A thread is stopped inside the kernel",
    "× quota + slice + tick",
    (0, 1),
    {"task-based": THROTTLED_IN_USER_MODE, "unified": THROTTLED_IN_USER_MODE},
)
def stopped_in_kernel(in_kernel: Evidence) -> float:
    most = max(period["used_ns"] for period in in_kernel.of("period"))
    return float(most / MS / (10 + in_kernel.slice_ms + in_kernel.tick_ms))


@behaviour("A refill that covers the debts releases every queue", "ticks late", (0, 2))
def release_on_refill(in_debt: Evidence) -> float:
    covered = [
        period["start_ns"]
        for period in in_debt.of("period")
        if period["debt_ns"] < period["budget_ns"]
    ]
    # A run queue whose own debt is paid must be released, even if later queues still have debt.
    due = [(None, time) for time in covered] + [
        (grant["cpu"], grant["time_ns"])
        for grant in in_debt.of("grant", kind="refill")
        if grant["balance_ns"] > 0
    ]
    return float(
        max(
            throttle["end_ns"] - time
            for throttle in in_debt.of("throttle")
            for cpu, time in due
            if cpu in (None, throttle["cpu"]) and throttle["start_ns"] < time <= throttle["end_ns"]
        )
        / MS
        / in_debt.tick_ms
    )
