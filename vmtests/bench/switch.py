"""Instructions that tracing adds to a context switch, beside runqlat in the same guest."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from guest.runner import BrokenGuest, Guest, run

ROUNDS = 70_000  # about a second, so the reader does all that it does in one
GROUPS = {"free": "no limit", "limited": "under a limit", "pod/app": "under two limits"}
BUDGETS = {"free": 0.12, "limited": 0.5}

# The limits are above what one CPU can use, so slices are granted and nothing is throttled.
SCRIPT = f"""
make_group free
make_group limited 200000
make_group pod 200000
make_group pod/app 200000
measure() {{
    for group in {' '.join(GROUPS)}; do
        mkdir -p $1/$group
        work $group --pattern pingpong --rounds {ROUNDS} >$1/$group/json
    done
}}
sleep 5 # for the work that the kernel puts off while it boots
measure nothing
for how in fentry kprobe; do
    start_tracer $how --attach $how
    sleep 105 # until it has done looking at its new groups
    measure $how
    stop_tracers $how
done
runqlat >runqlat.out 2>&1 &
# It keeps its greeting in a buffer, so its three links show when it has attached.
until [ "$(cat /proc/$!/fdinfo/* | grep -c ^link_type)" -ge 3 ]; do
    kill -0 $! || {{ cat runqlat.out; exit 1; }}
    sleep 0.1
done
measure runqlat
"""


def measure(kernel: str, runqlat: Path) -> dict[str, dict[str, float]]:
    """Instructions per switch, by what was attached and by group."""
    # With one CPU and no shift, a nanosecond on the guest's clock is one instruction.
    result = run(Guest(kernel, cpus=1, shift=0, programs=(runqlat,)), SCRIPT)
    if result.status != 0:
        raise BrokenGuest(f"the benchmark failed on {kernel}:\n{result.output}")

    def per_switch(attached: str, group: str) -> float:
        server = json.loads(result.files[f"{attached}/{group}/json"])["threads"][0]
        return float(server["end_ns"] - server["start_ns"]) / (2 * ROUNDS)

    return {
        attached: {group: per_switch(attached, group) for group in GROUPS}
        for attached in ("nothing", "runqlat", "fentry", "kprobe")
    }


def main(kernels: list[str]) -> bool:
    runqlat = Path(shutil.which("runqlat") or "/usr/sbin/runqlat")

    print("Instructions per context switch, counted in an emulated guest: no cache misses.\n")
    print(f"{'kernel':<8}{'threads':<18}{'untraced':>9}{'runqlat':>9}"
          f"{'fentry':>15}{'budget':>8}{'kprobe':>15}")
    within_budget = True
    with ThreadPoolExecutor(2) as pool:
        for kernel, costs in zip(kernels, pool.map(lambda one: measure(one, runqlat), kernels)):
            for group, title in GROUPS.items():
                base = costs["nothing"][group]
                peer, fentry, kprobe = (
                    costs[attached][group] - base for attached in ("runqlat", "fentry", "kprobe")
                )
                budget = BUDGETS.get(group)
                over = budget is not None and fentry > budget * peer
                within_budget &= not over
                print(f"{Path(kernel).name:<8}{title:<18}{base:>9.0f}{peer:>+9.0f}"
                      f"{fentry:>+8.0f} {fentry / peer:.3f}×{f'{budget}×' if budget else '':>8}"
                      f"{kprobe:>+8.0f} {kprobe / peer:.3f}×{'  over budget' if over else ''}",
                      flush=True)
    return within_budget
