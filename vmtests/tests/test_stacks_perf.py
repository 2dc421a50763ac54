"""Compares the busiest functions with those that perf finds in the same run."""

import re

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
        "node --perf-basic-prof --no-opt /etc/servers/server.js 8000",
        "hey -n 150 -c 1 http://127.0.0.1:8000/?rounds=50000",
    ),
}
RUNS = "\n".join(
    f"serve {name} 8000 sh -c \"exec {server}\"\ncompare {name} {client}"
    for name, (server, client) in CASES.items()
)

SCRIPT = f"""
{stacks.FUNCTIONS}
for group in {" ".join(CASES)}; do make_group $group; done
compare() {{
    local name="$1"
    shift
    set_limit "$name" 60000
    start_tracer "$name" record --stack-rate 997 --cgroup "$name" -o "$name.trace"
    perf record -q -e cpu-clock -c 900001 -p "$(pid_in "$name")" -o /tmp/perf.data -- "$@" >/dev/null
    stop_tracers "$name"
    kill_group "$name"
    perf report -i /tmp/perf.data --stdio -n --sort sym >"$name.perf" 2>/dev/null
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


def shares_in_perf(guest, name):
    """Returns the share of each function. perf shows one that has no name as its address."""
    rows = re.findall(r"^ +[\d.]+% +(\d+) +\[.\] (.*?) *$", guest.text(f"{name}.perf"), re.M)
    total = sum(int(count) for count, _ in rows)
    assert total > 1000
    shares = {}
    for count, symbol in rows:
        plain = re.sub(r"^(JS|LazyCompile):[*~^+]? ?|\.abi0$", "", symbol)
        if not symbol.startswith("0x"):
            shares[plain] = shares.get(plain, 0) + int(count) / total
    return shares


@on(BOOTS)
@pytest.mark.parametrize("name", CASES)
def test_the_busiest_functions_are_those_of_perf(guest, name):
    found, theirs = profile(guest, name, name), shares_in_perf(guest, name)
    ours = {}
    for one in found["functions"]:
        if one["name"]:
            ours[one["name"]] = ours.get(one["name"], 0) + one["running"]["samples"] / found["samples"]
    busiest = {each for shares in (ours, theirs) for each in sorted(shares, key=shares.get)[-10:]}
    assert len(busiest) >= 10
    assert {one: ours.get(one, 0) for one in busiest} == pytest.approx(
        {one: theirs.get(one, 0) for one in busiest}, abs=0.03
    )
    assert sum(ours.values()) == pytest.approx(sum(theirs.values()), abs=0.03)
    assert all(ours.get(one, 0) > 0 and theirs.get(one, 0) > 0 for one in busiest)
