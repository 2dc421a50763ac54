"""Counts the instructions that --requests adds to a request, and to another cgroup's traffic."""

import json
from dataclasses import dataclass
from pathlib import Path

from guest.runner import BrokenGuest, Guest

from .icount import program, row, run_icount

ROUNDS = 4_000
PARTS = 8
REQUEST_TARGET, PACKET_TARGET = 3000, 150
SCRIPT_FILE = Path(__file__).with_name("requests.bt")

# Each case has the server's group and the options of both sides. The client is never watched.
CASES = {
    "watched": ("watched", ""),
    "watched-reconnect": ("watched", "--reconnect"),
    "other": ("other", ""),
    "other-reconnect": ("other", "--reconnect"),
    "other-writes": ("other", f"--writes {PARTS}"),
    "other-reads": ("other", f"--reads {PARTS}"),
}
MEASURE_CASES = "; ".join(f"exchange $1.{name} {' '.join(case)}" for name, case in CASES.items())

# The limit is above what one CPU can use, so nothing is throttled. Without TIME_WAIT, a connection
# costs the same however many came before it.
SCRIPT = f"""
make_group watched 200000
make_group other
echo 0 >/proc/sys/net/ipv4/tcp_max_tw_buckets
port=8000
reader_time() {{
    cat /proc/$reader/task/*/schedstat | awk '{{sum += $1}} END {{printf "%.0f\\n", sum}}'
}}
exchange() {{
    local name=$1 group=$2
    shift 2
    port=$((port + 1))
    work $group --pattern server --port $port --rounds {ROUNDS} "$@" >/dev/null &
    sleep 1
    reader_time >$name.reader
    work other --pattern client --port $port --rounds {ROUNDS} "$@" >$name
    reader_time >>$name.reader
    sleep 2 # The reader is behind the probes.
    reader_time >>$name.reader
}}
measure() {{ {MEASURE_CASES}; }}
trace() {{
    local name=$1
    shift
    start_tracer $name --json --interval 1h --cgroup /watched --ring-size 16M "$@"
    reader=$(cat /tmp/$name.pid)
    sleep 105 # The tracer inspects the processes of a new group for this long.
    measure $name
    stop_tracers $name
}}
reader=1
exchange warm-up watched # The first connections make the kernel allocate memory.
sleep 60
measure nothing
for attach in fentry kprobe; do
    trace $attach-without --attach $attach
    trace $attach --attach $attach --requests
done
bpftrace /bin/{SCRIPT_FILE.name} $(stat -c %i $CG/watched) >bpftrace.out &
reader=$!
sleep 10
measure bpftrace
kill -INT $reader
wait $reader
"""


@dataclass(frozen=True)
class Cost:
    """These are instructions for one exchange, which is a request and its reply, on both sides."""

    probes: float
    reader: float


def cost(files: dict[str, bytes], name: str) -> Cost:
    client = json.loads(files[name])["threads"][0]
    before, after, later = map(int, files[f"{name}.reader"].split())
    elapsed = client["end_ns"] - client["start_ns"]
    return Cost((elapsed - (after - before)) / ROUNDS, (later - before) / ROUNDS)


def check_that_all_were_seen(files: dict[str, bytes]) -> None:
    """A tracer that missed requests would look cheap."""
    for attach in ("fentry", "kprobe"):
        [group] = json.loads(files[f"{attach}.out"].splitlines()[-1])["groups"]
        if (count := group["requests"]["count"]) != 2 * ROUNDS:
            raise BrokenGuest(f"{attach} counted {count} of {2 * ROUNDS} requests")
    if b"@microseconds" not in files["bpftrace.out"]:
        raise BrokenGuest("the bpftrace script timed no request")


def figures(files: dict[str, bytes], tool: str, baseline: str) -> dict[str, float]:
    def added(case: str) -> Cost:
        with_tool, without = cost(files, f"{tool}.{case}"), cost(files, f"{baseline}.{case}")
        return Cost(with_tool.probes - without.probes, with_tool.reader - without.reader)

    def total(case: str) -> float:
        return added(case).probes + added(case).reader

    # Each side of an exchange has one arriving packet, one read and one write.
    side = total("other") / 2
    read, write = (
        (total(f"other-{calls}") / 2 - side) / (PARTS - 1) for calls in ("reads", "writes")
    )
    return {
        "a watched request": total("watched") - side,
        "the reader's part": added("watched").reader,
        "with its own connection": total("watched-reconnect") - total("other-reconnect") / 2,
        "another cgroup: a packet": side - read - write,
        "a read": read,
        "a write": write,
        "a request": side,
        "a request with its own connection": total("other-reconnect") / 2,
    }


def main(kernels: list[str]) -> bool:
    print("Instructions that --requests adds, by the probes and the reader together.")
    baselines = {"fentry": "fentry-without", "kprobe": "kprobe-without", "bpftrace": "nothing"}
    meets_targets = True
    for kernel in kernels:
        programs = (program("bpftrace"), SCRIPT_FILE)
        files = run_icount(Guest(kernel, cpus=1, memory_mib=1024, programs=programs), SCRIPT)
        check_that_all_were_seen(files)
        columns = {tool: figures(files, tool, baseline) for tool, baseline in baselines.items()}
        print("\n" + row(Path(kernel).name, *columns, header=True))
        for title in columns["fentry"]:
            print(row(title, *(round(column[title]) for column in columns.values())))
        untraced = cost(files, "nothing.other").probes / 2
        print(f"\nWith no tracing, one side of an exchange takes {untraced:,.0f} instructions.")
        meets_targets &= columns["fentry"]["a watched request"] <= REQUEST_TARGET
        meets_targets &= columns["fentry"]["another cgroup: a packet"] <= PACKET_TARGET
    return meets_targets
