"""Measures what --stacks takes from a group's quota and adds to a trace, beside perf record."""

import json
from pathlib import Path

from guest import programs, servers, stacks
from guest.runner import Guest

from .icount import row, run_icount

QUOTA_TARGET, SIZE_TARGET = 0.01, 1e6
CASES = {"5 calls deep": "app 5", "127 calls deep": "app 127", "another cgroup": "other 5"}
SECONDS = 30

# The kernel charges an interrupt to the thread that it interrupts, so it shows in its CPU time.
COST = f"""
{stacks.FUNCTIONS}
make_group app 50000
make_group other
measure() {{
    for case in {" ".join(f"'{case}'" for case in CASES.values())}; do
        in_group ${{case% *}} deep ${{case#* }} >>"$1"
    done
}}
reader_time() {{
    cat /proc/$reader/task/*/schedstat | awk '{{sum += $1}} END {{printf "%.0f\\n", sum}}'
}}
trace() {{
    start_tracer "$1" record --cgroup app -o "/tmp/$1.trace" $2
    reader=$(cat "/tmp/$1.pid")
    in_group app deep 127 >/dev/null
    reader_time >"$1.reader"
    measure "$1"
    reader_time >>"$1.reader"
    stop_tracers "$1"
}}
measure nothing
trace without ""
trace with --stacks
perf record -q -a -g -e cpu-clock -F 99 -o /tmp/perf.data &
sleep 2
measure perf
kill -INT $!
wait $! || true
"""

SIZE = f"""
{stacks.FUNCTIONS}
make_group app
measure() {{
    set_limit app 150000
    start_tracer with record --stacks --cgroup app -o "$1.trace"
    start_tracer without record --cgroup app -o "$1.plain"
    perf record -q -a -g -e cpu-clock -F 99 -G app -o /tmp/perf.data -- \\
        hey -z {SECONDS}s -c 8 "http://127.0.0.1:8000/order?items=$2" >/dev/null
    stop_tracers with without
    stat -c %s /tmp/perf.data >"$1.perf"
    kill_group app
    set_limit app max
    throttlescope report "$1.trace" --json >"$1.json" 2>/dev/null
}}
serve app 8000 go-service
measure Go 1000
serve app 8000 node --perf-basic-prof --interpreted-frames-native-stack --logfile=/tmp/log \\
    --no-logfile-per-isolate /etc/programs/service.js
measure Node.js 1000
serve app 8000 /{programs.JAVA_HOME}/bin/java -Xmx128m -XX:+PreserveFramePointer \\
    -cp /etc/programs Service
hey -z 20s -c 8 http://127.0.0.1:8000/order?items=8000 >/dev/null
{stacks.JCMD} "$(pid_in app)" Compiler.perfmap
measure Java 8000
"""


def cost(kernels: list[str]) -> bool:
    print("The CPU time that sampling at the default rate adds to a program.\n")
    print(row("kernel", "tool", *CASES, "the reader", header=True))
    meets_target = True
    for kernel in kernels:
        guest = Guest(kernel, cpus=1, folders=(stacks.scripts, stacks.c_programs, stacks.perf))
        files = run_icount(guest, COST)

        def numbers(name: str) -> list[int]:
            return [int(word) for word in files[name].split()]

        def added(name: str, baseline: str) -> list[float]:
            return [one / other - 1 for one, other in zip(numbers(name), numbers(baseline))]

        def reader_time(name: str) -> int:
            before, after = numbers(f"{name}.reader")
            return after - before

        reader_ns = reader_time("with") - reader_time("without")
        ours = added("with", "without")
        print(row(
            Path(kernel).name, "`--stacks`", *(f"{share:.3%}" for share in ours),
            f"{reader_ns / sum(numbers('with')[:2]):.2%}",
        ))
        theirs = added("perf", "nothing")
        print(row("", "`perf record -g`", *(f"{share:.3%}" for share in theirs), ""))
        meets_target &= max(ours) < QUOTA_TARGET
    return meets_target


def trace_size() -> bool:
    print("The growth of a trace of one busy service, in kB a minute.\n")
    folders = (
        stacks.scripts, stacks.perf, programs.scripts, programs.go_service, programs.jvm_service,
        servers.node, servers.debian_programs,
    )
    files = run_icount(Guest("6.12", memory_mib=2048, folders=folders), SIZE, shift=3)
    tools = ("without `--stacks`", "with it", "`perf record -g`")
    print(row("service", "usage", "unnamed", *tools, header=True))
    meets_target = True
    for name in ("Go", "Node.js", "Java"):
        summary = json.loads(files[f"{name}.json"])
        [group] = summary["groups"]
        sizes = len(files[f"{name}.plain"]), len(files[f"{name}.trace"]), int(files[f"{name}.perf"])
        rates = [size * 60 / SECONDS for size in sizes]
        usage = f"{group['usage_ns'] / SECONDS / 1e6:.0f}m"
        unnamed = f"{group['profile']['unnamed_share']:.0%}"
        print(row(name, usage, unnamed, *(round(rate / 1000) for rate in rates)))
        meets_target &= rates[1] < SIZE_TARGET
    return meets_target
