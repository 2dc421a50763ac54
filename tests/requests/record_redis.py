"""How the Redis files were recorded. It needs scripts/bench to have built its programs.

    PYTHONPATH=vmtests python3 tests/requests/record_redis.py FOLDER
"""

import sys
from pathlib import Path

from accuracy.scenarios import REDIS_MIX
from guest import programs, servers
from guest.initramfs import BUILD
from guest.runner import Guest, run

LOAD = f"load_client --clients 20 --seconds 8 {REDIS_MIX}"
SCRIPT = f"""
. /etc/programs/functions.sh
start_redis
apply 50000 100000 0
start_tracer tracer record -o redis-500m.trace --requests --duration 6s
{LOAD} >/dev/null
wait_for_tracer tracer
apply 70000 100000 0
{LOAD} >redis-700m.csv
"""

guest = Guest(
    "6.12", cpus=3, programs=(BUILD / "load_client",),
    folders=(programs.scripts, servers.debian_programs),
)
result = run(guest, SCRIPT)
assert result.status == 0, result.output
for name in ("redis-500m.trace", "redis-700m.csv"):
    (Path(sys.argv[1]) / name).write_bytes(result.files[name])
