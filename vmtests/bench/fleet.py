"""Times `rightsize` on a week of 500 workloads in a real Prometheus."""

import json
import math
import random
import subprocess
import tempfile
from pathlib import Path

from fleet.containers import HOUR, START, Container, Load, load_hours
from fleet.server import running

from .icount import row
from .timing import THROTTLESCOPE, cost_of

WORKLOADS, REPLICAS, HOURS, INTERVAL_S = 500, 2, 7 * 24, 60
TARGET_SECONDS, TARGET_MIB = 60, 256


def containers() -> list[Container]:
    """Each workload has a daily rhythm, and its pods are replaced once."""
    def pods(number: int) -> list[Container]:
        choose = random.Random(number)
        usage, rollout = choose.uniform(0.02, 1), choose.randrange(HOURS)
        peak, limit = usage * choose.uniform(2, 10), choose.choice([None, 0.5, 1, 2, 4])

        def pod(name: str, hours: range) -> Container:
            def load(hour: int) -> Load | None:
                level = 1 + 0.4 * math.sin(hour / 24 * 2 * math.pi)
                return Load(usage * level, peak * level) if hour in hours else None

            return Container(
                f"team-{number % 20}/app{number}-{name}/app", f"app{number}", load,
                lambda hour: limit, 0.5, startup=(1, 1),
            )

        return [
            pod(f"{version}-x2k9{'bcdf'[replica]}", hours)
            for version, hours in (
                ("5d8f7c9b4", range(rollout)),
                ("6b7c8d9f5", range(rollout, HOURS)),
            )
            for replica in range(REPLICAS)
        ]

    return [pod for number in range(WORKLOADS) for pod in pods(number)]


def main() -> bool:
    print(f"{WORKLOADS} workloads with {REPLICAS} replicas, for {HOURS // 24} days, with a sample "
          f"every {INTERVAL_S} s.\n")
    print(row("it reads", "seconds", "MiB", header=True), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        with running(Path(folder)) as server:
            load_hours(server, containers(), range(HOURS), INTERVAL_S, lambda hour: True)
        # A new server has finished the work that the writing caused.
        with running(Path(folder)) as server:
            command = [
                str(THROTTLESCOPE), "rightsize", "--prometheus", server.url, "--json",
                "--to", str(START + HOURS * HOUR),
            ]
            costs = []
            # The results of the rules do not have the label `job`.
            sources = {"the rules' results": "--match=namespace!=", "the metrics": "--match=job!="}
            for source, match in sources.items():
                lines = subprocess.check_output([*command, match], stderr=subprocess.DEVNULL)
                covered = [json.loads(line)["data"]["covered_ns"] for line in lines.splitlines()]
                assert len(covered) == WORKLOADS and min(covered) / 1e9 > (HOURS - 1) * HOUR
                costs.append(cost_of(*command, match))
                print(
                    row(source, f"{costs[-1].seconds:.1f}", f"{costs[-1].peak_mib:.0f}"), flush=True
                )
    return costs[0].seconds < TARGET_SECONDS and all(one.peak_mib < TARGET_MIB for one in costs)
