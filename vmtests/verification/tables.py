"""Formats the outcomes as a Markdown table, as JSON and as JUnit XML."""

import json
from dataclasses import asdict
from xml.etree import ElementTree

from .checking import Behaviour, Outcome
from .evidence import Kernel

# Each behaviour has one outcome for each kernel.
Outcomes = list[tuple[Behaviour, list[Outcome]]]


def _cell(outcome: Outcome) -> str:
    figure = "–" if outcome.figure is None else f"{outcome.figure:.3g}"
    return figure + {"differs": " *", "failed": " FAILED"}.get(outcome.result, "")


def as_text(kernels: list[Kernel], outcomes: Outcomes) -> str:
    rows = [["behaviour", "measured in", *(kernel.name for kernel in kernels)]]
    rows += [[behaviour.claim, behaviour.unit, *map(_cell, cells)] for behaviour, cells in outcomes]
    widths = [max(len(row[column]) for row in rows) for column in range(len(rows[0]))]
    rows.insert(1, ["-" * width for width in widths])
    lines = [f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows]
    lines.append("")
    lines += [f"- {kernel.name} is {kernel.release}, {kernel.model}." for kernel in kernels]
    for behaviour, cells in outcomes:
        for result, detail in dict.fromkeys((cell.result, cell.detail) for cell in cells):
            names = [
                kernel.name
                for kernel, cell in zip(kernels, cells)
                if (cell.result, cell.detail) == (result, detail)
            ]
            mark = {"differs": "* Differs", "failed": "FAILED", "skipped": "Skipped"}.get(result)
            if mark:
                lines.append(f"- {mark} on {', '.join(names)}: {behaviour.claim}; {detail}.")
    return "\n".join(lines) + "\n"


def as_json(kernels: list[Kernel], outcomes: Outcomes) -> str:
    lines = []
    for column, kernel in enumerate(kernels):
        behaviours = [
            {
                "name": behaviour.name,
                "claim": behaviour.claim,
                "unit": behaviour.unit,
                **asdict(cells[column]),
            }
            for behaviour, cells in outcomes
        ]
        about = {"image": kernel.name, "kernel": kernel.release, "model": kernel.model}
        lines.append({"schema": 1, "type": "verification", **about, "behaviours": behaviours})
    return "".join(json.dumps(line) + "\n" for line in lines)


def as_junit(kernels: list[Kernel], outcomes: Outcomes) -> str:
    suites = ElementTree.Element("testsuites")
    for column, kernel in enumerate(kernels):
        results = [cells[column].result for _, cells in outcomes]
        counts = {"failures": results.count("failed"), "skipped": results.count("skipped")}
        suite = ElementTree.SubElement(suites, "testsuite", name=kernel.name)
        suite.attrib |= {key: str(n) for key, n in {"tests": len(results), **counts}.items()}
        for behaviour, cells in outcomes:
            outcome = cells[column]
            case = ElementTree.SubElement(
                suite, "testcase", classname=kernel.name, name=behaviour.claim
            )
            if tag := {"failed": "failure", "skipped": "skipped"}.get(outcome.result):
                ElementTree.SubElement(case, tag, message=outcome.detail)
            figure = f"{_cell(outcome)} {behaviour.unit} {outcome.detail}"
            ElementTree.SubElement(case, "system-out").text = figure.strip()
    return ElementTree.tostring(suites, encoding="unicode", xml_declaration=True) + "\n"
