"""Running the built binary on this machine, where it needs no privilege."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = ROOT / "build" / "throttlescope"
KEPT = ROOT / "tests" / "traces"


def throttlescope(*arguments, stdin=b"", status=0, **environment):
    done = subprocess.run(
        [BINARY, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        env=os.environ | {"TZ": "UTC"} | environment,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == status, done.stderr
    return done


def json_lines(*arguments, **settings):
    output = throttlescope(*arguments, "--json", **settings).stdout
    return [json.loads(line) for line in output.splitlines()]


def measurements_in(summary):
    """Returns the summary without what only `report` adds, which comes from a replay."""
    groups = [
        {key: value for key, value in group.items() if key != "recommendation"}
        | {"verdict": group["verdict"] | {"advice": None}}
        for group in summary["groups"]
    ]
    return summary | {"groups": groups}


def assert_has_all_of(found, expected, place="summary"):
    """Later releases may add fields, and may change the sentences of a verdict."""
    if isinstance(expected, dict):
        for key in expected.keys() - {"meaning", "evidence", "advice"}:
            assert_has_all_of(found[key], expected[key], f"{place}.{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), place
        for index, value in enumerate(expected):
            assert_has_all_of(found[index], value, f"{place}[{index}]")
    else:
        assert found == expected, place
