"""Compares the busiest functions with those that perf finds in the same run."""

import math
import re
from collections import Counter

import pytest
from boots import boot, on
from guest import servers, stacks
from profiles import profile

CASES = {
    "go": (
        "service-symbols -keys 60000 -entries 30000 -garbage 30000",
        "hey -z 6s -c 1 -q 40 http://127.0.0.1:8000/",
    ),
    "redis": (
        "redis-server --port 8000 --save '' --dir /tmp",
        "redis-benchmark -p 8000 -c 1 -n 600 -q -t lrange_500",
    ),
    "node": (
        "node --perf-basic-prof /etc/servers/server.js 8000",
        "hey -n 500 -c 1 http://127.0.0.1:8000/?rounds=30000",
    ),
}
RUNS = "\n".join(
    f"serve {name} 8000 sh -c \"exec {server}\"\ncompare {name} '{client}'"
    for name, (server, client) in CASES.items()
)

SCRIPT = f"""
{stacks.FUNCTIONS}
for group in {" ".join(CASES)}; do make_group $group; done
compare() {{
    local name="$1" pid
    pid=$(pid_in "$name")
    # The server runs only while both tools are sampling.
    kill -STOP "$pid"
    set_limit "$name" 60000
    start_tracer "$name" record --stack-rate 997 --cgroup "$name" -o "$name.trace"
    # With a timer for each thread or cgroup, perf would count a context switch differently.
    perf record -q -a -e cpu-clock -c 900001 -o /tmp/perf.data -- \\
        sh -c "kill -CONT $pid; $2; kill -STOP $pid" >/dev/null
    stop_tracers "$name"
    kill_group "$name"
    perf script -i /tmp/perf.data -F pid,ip,sym 2>/dev/null |
        sed -n "s/^ *$pid  *[0-9a-f]* *//p" | sort | uniq -c >"$name.perf"
    profiles "$name"
    rm "$name.trace" "$name.folded"
}}
{RUNS}
rm -f isolate-*.log
"""

FOLDERS = (
    stacks.scripts, stacks.go_programs, stacks.perf, servers.scripts, servers.debian_programs,
    servers.node,
)
BOOTS = [boot("6.1", SCRIPT, folders=FOLDERS, cpus=1, memory_mib=1536)]


def counts_in_perf(guest, name):
    """Returns the samples of each function that perf has named, and the number of all samples."""
    rows = re.findall(r"^ *(\d+) (.*?) *$", guest.text(f"{name}.perf"), re.M)
    counts = Counter()
    for count, symbol in rows:
        if symbol != "[unknown]":
            counts[re.sub(r"^(Function|LazyCompile):[*~^]? ?|\.abi0$", "", symbol)] += int(count)
    return counts, sum(int(count) for count, _ in rows)


@on(BOOTS)
@pytest.mark.parametrize("name", CASES)
def test_the_busiest_functions_are_those_of_perf(guest, name):
    found, (theirs, total) = profile(guest, name, name), counts_in_perf(guest, name)
    ours = Counter()
    for one in found["functions"]:
        # perf does not look in the map for code that is inside a library.
        if one["name"] and not re.match("Builtin:|BytecodeHandler:", one["name"]):
            ours[one["name"]] += one["running"]["samples"]
    assert min(total, found["samples"]) > 1500
    assert ours.most_common(1)[0][0] == theirs.most_common(1)[0][0]
    for function, _ in ours.most_common(10) + theirs.most_common(10):
        shares = ours[function] / found["samples"], theirs[function] / total
        # The two tools take different samples, so their shares differ by chance.
        mean = sum(shares) / 2
        standard_error = math.sqrt(mean * (1 - mean) * (1 / found["samples"] + 1 / total))
        assert abs(shares[0] - shares[1]) < 4 * standard_error, (function, shares)
