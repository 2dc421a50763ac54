"""Compares the cost of joining a request log with a trace, and that of only summing its latencies
with awk or jq."""

import csv
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

from log_writers import WRITERS, Request

from .timing import THROTTLESCOPE, cost_of

RUN = Path(__file__).resolve().parents[2] / "tests" / "requests" / "go-600m"
TRACE = RUN.with_suffix(".trace")

# The formats with short lines are measured at full length. The others would need gigabytes.
LONG, SHORT = 10_000_000, 1_000_000
LONG_FORMATS = {"plain.csv", "nginx.log"}
PEER_REQUESTS = 100_000


def awk(separator: str, field: str, lines: str = "") -> list[str]:
    return ["awk", "-F", separator, f"{lines} {{ sum += {field} }} END {{ print sum }}"]


def jq(latencies: str) -> list[str]:
    return ["jq", "-n", f"reduce (inputs | {latencies} | tonumber) as $one (0; . + $one)"]


PEERS = {
    "plain.csv": awk(",", "$2"),
    "nginx.log": awk(" ", "substr($NF, 4)"),
    "nginx.jsonl": jq(".request_time"),
    "envoy.log": awk(" ", "$9"),
    "istio.log": awk(" ", "$12"),
    "istio.jsonl": jq(".duration"),
    "otlp.jsonl": jq(".resourceSpans[].scopeSpans[].spans[].endTimeUnixNano"),
    "jaeger.json": jq(".data[].spans[].duration"),
    "zipkin.json": jq(".[][].duration"),
    "k6.jsonl": jq('select(.metric == "http_req_duration") | .data.value'),
    "k6.csv": awk(",", "$3", '$1 == "http_req_duration"'),
    "vegeta.jsonl": jq(".latency"),
    "vegeta.csv": awk(",", "$3"),
}


def requests(count: int) -> Iterator[Request]:
    """Repeats each request of a real run, up to 1 ms later, so that all of them are joined."""
    with RUN.with_suffix(".csv").open() as file:
        real = [[int(float(ms) * 1e6) for ms in row] for row in list(csv.reader(file))[1:]]
    jitter = random.Random(1).random
    for index in range(count):
        start, latency = real[index * len(real) // count]
        yield start + int(jitter() * 1e6), latency


def write(name: str, count: int, path: Path) -> None:
    with path.open("w") as file:
        file.writelines(WRITERS[name](requests(count)))


def main() -> bool:
    print("Each log is joined with a trace of a Go service by `report`; one host core.\n")
    print(
        f"{'':<14}{'requests':>12}{'bytes each':>12}{'requests/s':>12}{'MB/s':>7}{'peak MiB':>10}"
        f"{'peer':>6}{'requests/s':>12}"
    )
    met = True
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "log"
        for name, peer in PEERS.items():
            peer_count = SHORT if peer[0] == "awk" else PEER_REQUESTS
            write(name, peer_count, path)
            peer_speed = peer_count / cost_of(*peer, path).seconds
            count = LONG if name in LONG_FORMATS else SHORT
            write(name, count, path)
            cost = cost_of(THROTTLESCOPE, "report", TRACE, "--request-log", path)
            size, speed = path.stat().st_size, count / cost.seconds
            print(
                f"{name:<14}{count:>12,}{size / count:>12.0f}{speed / 1e6:>10.2f} M"
                f"{size / cost.seconds / 1e6:>7.0f}{cost.peak_mib:>10.0f}"
                f"{peer[0]:>6}{peer_speed / 1e6:>10.2f} M",
                flush=True,
            )
            met &= cost.peak_mib < 256 and (name not in LONG_FORMATS or speed >= 1e6)
    return met
