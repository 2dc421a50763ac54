"""Prints the results as Markdown tables, and compares them with the targets."""

from collections.abc import Iterable, Sequence
from statistics import mean, median

from .changes import Change, Comparison
from .recommendations import MAX_EXCESS, Applied
from .runs import SOURCES

FIGURES = {"stalled": "time stalled", "p99": "latency p99", "finish": "time to finish"}


def _table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in (heading, ["---"] * len(heading), *rows):
        print(f"| {' | '.join(row)} |")
    print()


def _share(results: list[bool]) -> str:
    return f"{sum(results)} of {len(results)} ({mean(results):.0%})" if results else "-"


def _ms(values: Iterable[float]) -> str:
    return " / ".join(f"{value / 1e6:,.0f}" for value in values)


def print_changes(changes: list[Change]) -> None:
    print("Each change, in ms and for each seed. A miss is in bold.\n")
    rows = []
    for change in changes:
        for one in change.comparisons:
            predicted = _ms(one.predicted) if one.is_accurate else f"**{_ms(one.predicted)}**"
            ranges = " / ".join(f"{low / 1e6:,.0f}–{high / 1e6:,.0f}" for low, high in one.ranges)
            rows.append([
                change.scenario.name, change.source, f"{change.before} → {change.after}",
                FIGURES[one.figure], _ms(one.real), predicted, ranges,
            ])
    _table(["scenario", "requests", "change", "figure", "real", "predicted", "range"], rows)


def _comparisons(changes: Iterable[Change], source: str, figure: str) -> list[Comparison]:
    return [
        one
        for change in changes if change.source == source
        for one in change.comparisons if one.figure == figure
    ]


def print_accuracy(title: str, changes: list[Change]) -> None:
    print(f"{title}\n")
    rows = []
    for source in SOURCES:
        for figure, name in FIGURES.items():
            if found := _comparisons(changes, source, figure):
                rows.append([
                    source, name, _share([one.is_accurate for one in found]),
                    _share([right for one in found for right in one.directions]),
                    _share([holds for one in found for holds in one.in_range]),
                    _share([holds for one in found for holds in one.others_in_range]),
                    f"{median(width for one in found for width in one.widths):.2f}",
                ])
    heading = ["requests", "figure", "accurate", "right direction", "in the range"]
    _table([*heading, "other seeds in the range", "median width"], rows)
    close = [one for change in changes for one in change.close_replays]
    print(f"The replay was close to its trace in {_share(close)} of the predictions.\n")


def print_recommendations(applied: list[Applied]) -> None:
    excess = {True: "**yes**", False: "no", None: "-"}
    rows = [
        [
            one.scenario.name, one.source, f"{one.scenario.base}",
            f"{one.millicores}m" if one.millicores else "no limit",
            " / ".join(
                f"{share:.2%}" if meets else f"**{share:.2%}**"
                for share, meets in zip(one.stalled_shares, one.meets_goal)
            ),
            excess[one.is_excessive],
        ]
        for one in applied
    ]
    heading = ["scenario", "requests", "traced at", "recommended", "time stalled, by seed"]
    _table([*heading, f"over {MAX_EXCESS} times too high"], rows)
    print(f"The goal was met in {_share([met for one in applied for met in one.meets_goal])}.\n")


def missed_targets(changes: list[Change], applied: list[Applied]) -> list[str]:
    targets = {}
    for source in SOURCES:
        for figure, name in FIGURES.items():
            if not (found := _comparisons(changes, source, figure)):
                continue
            what = f"{name}, with requests from {source}"
            targets[f"the range of {what}"] = mean(x for one in found for x in one.in_range) >= 0.9
            if source != "none" or figure == "finish":
                wanted = 1 if figure == "finish" else 0.8
                targets[f"the accuracy of {what}"] = mean(x.is_accurate for x in found) >= wanted
                targets[f"the direction of {what}"] = all(all(x.directions) for x in found)
                targets[f"the width of {what}"] = median(x for one in found for x in one.widths) < 2
    targets["meeting the goal"] = mean(met for one in applied for met in one.meets_goal) >= 0.9
    targets["the smallest limit"] = not any(one.is_excessive for one in applied)
    return [name for name, is_met in targets.items() if not is_met]
