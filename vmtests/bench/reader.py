"""Measures how many records a second the reader's one thread can take, on this machine.

The records of the busy node are copied until they describe 1,000 groups on 256 CPUs.
"""

import json
import subprocess
import tempfile

from guest.initramfs import BUILD
from guest.runner import Guest

from .icount import row, run_icount
from .node import Node, load

# The node of docs/performance.md has 1,000 groups that each stall on 8 CPUs in every period.
THROTTLES_A_SECOND = 80_000


def main() -> bool:
    node = Node()
    script = f"""{load(node)}
record_fixture records.gz 4194304 --no-switches >/dev/null &
sleep 8
kill -INT $!
wait $!
"""
    guest = Guest(node.kernel, node.cpus, memory_mib=2048, programs=(BUILD / "record_fixture",))
    with tempfile.NamedTemporaryFile() as recording:
        recording.write(run_icount(guest, script)["records.gz"])
        recording.flush()
        command = [str(BUILD / "replay_speed"), recording.name, "20", "256"]
        result = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    rate = result["records"] / result["cpu_s"]
    needed = THROTTLES_A_SECOND * result["records"] / result["throttles"]
    print("Records a second for `report`, with 1,000 groups on 256 CPUs.\n")
    print(row("one thread can take", "the node sends", "share", "bytes a record", header=True))
    size = round(result["bytes"] / result["records"])
    print(row(int(round(rate, -4)), int(round(needed, -4)), f"{needed / rate:.0%}", size))
    return bool(needed < rate / 2)
