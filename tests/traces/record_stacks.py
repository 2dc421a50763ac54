"""Records stacks.trace, and the totals that were seen live. To run it:

PYTHONPATH=vmtests:vmtests/tests python3 tests/traces/record_stacks.py FOLDER
"""

import sys
from pathlib import Path

from boots import boot
from guest import servers, stacks
from guest.runner import run

# Two stripped Go services answer the same requests. One collects garbage, and one runs a job.
SCRIPT = f"""
{stacks.FUNCTIONS}
make_group cart 30000
make_group search 30000
make_group batch 10000
serve cart 8000 service -entries 120000 -garbage 60000
serve search 8001 service -keys 100000
start_tracer live --json --stacks --save stacks.trace
in_group batch split-no-fp 300 >/dev/null &
hey -z 30s -c 1 -q 60 http://127.0.0.1:8000/ >/dev/null &
hey -z 30s -c 1 -q 60 http://127.0.0.1:8001/ >/dev/null
stop_tracers live
tail -n 1 live.out >stacks.json
"""

folders = (stacks.scripts, stacks.c_programs, stacks.go_programs, servers.debian_programs)
described = boot("6.12", SCRIPT, folders=folders, cpus=1, shift=2, memory_mib=1024)
result = run(described.guest, described.script)
for name in ("stacks.trace", "stacks.json"):
    (Path(sys.argv[1]) / name).write_bytes(result.files[name])
