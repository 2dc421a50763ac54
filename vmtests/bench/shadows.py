"""Compares the shadow limits of `serve --sizing` with the same limits when they are really set."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from accuracy.scenarios import SCENARIOS
from accuracy.shadows import Case, cases_of

from .icount import row

TARGET = 0.8
# rightsize warns of hidden demand from this share of the time.
HIDDEN_SHARE = 0.01

KINDS: dict[str, Callable[[Case], bool]] = {
    "all cases": lambda case: True,
    "taken with no limit": lambda case: case.taken_at is None,
    "taken with a higher limit": lambda case: (case.taken_at or 0) > case.millicores,
    "taken with a lower limit": lambda case: 0 < (case.taken_at or 0) < case.millicores,
    "taken with a limit that was said to hide demand": lambda c: c.hidden_share > HIDDEN_SHARE,
    "not said to hide demand": lambda case: case.hidden_share <= HIDDEN_SHARE,
    "an open loop": lambda case: case.scenario.name.endswith("open"),
    "a closed loop with no pauses": lambda case: (
        "--clients" in case.scenario.load and "--think" not in case.scenario.load
    ),
    "a closed loop with pauses": lambda case: "--think" in case.scenario.load,
    "a start-up or a job": lambda case: not case.scenario.load,
    "any load but a closed loop with pauses": lambda case: "--think" not in case.scenario.load,
}


def main(names: list[str]) -> bool:
    scenarios = [one for one in SCENARIOS if not names or one.name in names]
    print("The time stalled, in seconds. A miss is in bold.\n")
    print(row("scenario", "taken at", "limit", "real", "shadow", "demand hidden", header=True))
    cases: list[Case] = []
    with ThreadPoolExecutor(2) as pool:
        for case in (case for found in pool.map(cases_of, scenarios) for case in found):
            cases.append(case)
            shadow = f"{case.shadow_s:.2f}" if case.is_accurate else f"**{case.shadow_s:.2f}**"
            print(row(
                case.scenario.name, f"{case.taken_at}m" if case.taken_at else "no limit",
                f"{case.millicores}m", f"{case.real_s:.2f}", shadow, f"{case.hidden_share:.0%}",
            ), flush=True)
    print("\n" + row("cases", "accurate", header=True))
    shares = {}
    for kind, test in KINDS.items():
        if results := [case.is_accurate for case in cases if test(case)]:
            shares[kind] = sum(results) / len(results)
            print(row(kind, f"{sum(results)} of {len(results)} ({shares[kind]:.0%})"))
    misses = [case for case in cases if not case.is_accurate]
    low = [case for case in misses if case.shadow_s < case.real_s]
    silent = sum(case.hidden_share <= HIDDEN_SHARE for case in low)
    print(
        f"\nOf the {len(misses)} misses, {len(low)} are too low. For {silent} of those, the limit "
        "was not said to hide demand."
    )
    return min(shares["all cases"], shares["taken with no limit"]) >= TARGET
