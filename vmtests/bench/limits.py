"""Times `limits` on 2,000 cgroups, and compares it with find and cat on the same files."""

import json

from guest.runner import BrokenGuest, Guest, run

# This makes a thousand pods. Each has one container, a process, and the files that give its name.
SCRIPT = r"""
mkdir -p /var/log/pods /var/log/containers
make_group kubepods
echo +cpu >$CG/kubepods/cgroup.subtree_control
for number in $(seq 1000 1999); do
    uid=1b2c3d4e-0000-4000-8000-12345678$number
    id=02cb5a1f9d3402cb5a1f9d3402cb5a1f9d3402cb5a1f9d3402cb5a1f9d34$number
    mkdir $CG/kubepods/pod$uid $CG/kubepods/pod$uid/$id /var/log/pods/shop_web-${number}_$uid
    echo +cpu >$CG/kubepods/pod$uid/cgroup.subtree_control
    echo 60000 >$CG/kubepods/pod$uid/cpu.max
    echo 50000 >$CG/kubepods/pod$uid/$id/cpu.max
    : >/var/log/containers/web-${number}_shop_app-$id.log
    sleep 1h &
    echo $! >$CG/kubepods/pod$uid/$id/cgroup.procs
done
sleep 1
mark() { workload --duration 1us >>marks; }
mark
throttlescope limits --interval 1ms >table
mark
find $CG -name cpu.max -o -name cpu.weight -o -name cpu.stat | xargs cat >/dev/null
mark
"""


def main() -> bool:
    result = run(Guest("6.12", cpus=1, shift=0, memory_mib=1024), SCRIPT)
    if result.status != 0 or result.files["table"].count(b"shop/web-") != 2000:
        raise BrokenGuest(f"the benchmark failed:\n{result.output}")
    marks = [
        json.loads(line)["threads"][0]["start_ns"] for line in result.files["marks"].splitlines()
    ]
    ours, peer = (marks[1] - marks[0]) / 1e9, (marks[2] - marks[1]) / 1e9
    print("2,000 cgroups in a guest that runs an instruction a nanosecond.\n")
    print(f"limits        {ours:.2f} s\nfind and cat  {peer:.2f} s")
    return bool(ours < 1)
