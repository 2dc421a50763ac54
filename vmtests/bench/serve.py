"""Measures `serve` with 1,000 groups, and checks for leaks after 10,000 groups are removed."""

from dataclasses import dataclass

from guest.runner import Guest

from .icount import parse_figures, peak_mib, row, run_icount

SCRIPT = r"""
mkdir -p /var/log/pods /var/log/containers
make_group kubepods
echo +cpu >$CG/kubepods/cgroup.subtree_control
# containers FIRST LAST: makes each container in its own pod, with the files that give its name.
containers() {
    local number uid id
    for number in $(seq $1 $2); do
        uid=1b2c3d4e-0000-4000-8000-1234567$number
        id=02cb5a1f9d3402cb5a1f9d3402cb5a1f9d3402cb5a1f9d3402cb5a1f9d3$number
        : >/var/log/containers/web-${number}_shop_app-$id.log
        echo /var/log/pods/shop_web-${number}_$uid $CG/kubepods/pod$uid $CG/kubepods/pod$uid/$id
    done | xargs mkdir
    for folder in $CG/kubepods/pod*; do
        echo +cpu >$folder/cgroup.subtree_control
        for file in $folder/*/cpu.max; do echo 50000 >$file; done
    done
}
remove_all() {
    rmdir $CG/kubepods/pod*/*/ $CG/kubepods/pod* /var/log/pods/*
    rm /var/log/containers/*
}
# The second scrape says how long the first took.
snapshot() {
    sleep 45
    scrape /dev/null
    scrape | awk '!/^#/ {n++} /render_s|groups / && !/^#/ {print} END {print "series", n}' >$1
    memory_of $(cat /tmp/serve.pid) >>$1
}
start_tracer serve serve --expire 10s --flight-dir /tmp/traces --keep 10s
snapshot none
for round in 10 11 12 13 14 15 16 17 18 19; do
    containers ${round}000 ${round}999
    [ $round != 10 ] || snapshot live
    sleep 2
    remove_all
    [ $round != 10 ] || snapshot once
done
snapshot churned
sleep 600 # The owners of the last names are remembered for this long.
snapshot gone
"""


@dataclass(frozen=True)
class Snapshot:
    groups: int
    series: int
    peak_mib: float
    heap_mib: float
    render_ms: float


def parse_snapshot(text: bytes) -> Snapshot:
    found = parse_figures(text)
    return Snapshot(
        int(found["throttlescope_groups"]),
        int(found["series"]),
        peak_mib(found),
        found["RssAnon:"] / 1024,
        found["throttlescope_last_render_seconds"] * 1000,
    )


def main() -> bool:
    files = run_icount(Guest("6.12", cpus=1, memory_mib=2048), SCRIPT)
    titles = {
        "none": "at the start",
        "live": "1,000 containers",
        "once": "after those are removed",
        "churned": "after 10,000 are removed",
        "gone": "ten minutes later",
    }
    snapshots = {name: parse_snapshot(files[name]) for name in titles}
    print("serve, in a guest that runs an instruction a nanosecond.\n")
    print(row("", "groups", "series", "heap MiB", "peak MiB, with maps", "render ms", header=True))
    for name, at in snapshots.items():
        print(row(titles[name], at.groups, at.series, at.heap_mib, at.peak_mib, at.render_ms))
    none, live, *_, gone = snapshots.values()
    is_back = gone.series == none.series and gone.heap_mib < none.heap_mib + 1
    return live.groups == 1000 and live.peak_mib < 64 and live.render_ms < 100 and is_back
