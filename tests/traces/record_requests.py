"""Records requests.trace, and the totals that were seen live. To run it:

PYTHONPATH=vmtests:vmtests/tests python3 tests/traces/record_requests.py FOLDER
"""

import sys
from pathlib import Path

from boots import boot
from guest.runner import run
from loads import FOLDERS, HTTP, SETTINGS, Load, h2load, run_clients, start_servers

LOADS = [
    Load("http1", 3_000, "run_nginx", h2load(200, f"--h1 {HTTP}/small")),
    Load("http2", 2_000, "run_nginx http2", h2load(200, f"-m 5 {HTTP}/small")),
]
SCRIPT = f"""
{start_servers(LOADS)}
make_group batch 20000
start_tracer live --json --requests --save requests.trace
work batch --duration 600ms >/dev/null
{run_clients(LOADS)}
stop_tracers live
tail -n 1 live.out >requests.json
"""

described = boot("6.12", SCRIPT, folders=FOLDERS, **SETTINGS)
result = run(described.guest, described.script)
for name in ("requests.trace", "requests.json"):
    (Path(sys.argv[1]) / name).write_bytes(result.files[name])
