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
