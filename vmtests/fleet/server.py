"""Runs Debian's Prometheus on the loopback address, and writes samples into it."""

import contextlib
import functools
import json
import re
import socket
import struct
import subprocess
import time
import urllib.parse
import urllib.request
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import]
from guest import prometheus

RULES = Path(__file__).resolve().parents[2] / "deploy/sizing-rules.yaml"
RULE_INTERVAL_S = 300
MAX_WRITE_BYTES = 4 << 20
_OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class Series:
    labels: dict[str, str]  # The label __name__ is the metric's name.
    times: tuple[float, ...]  # These are Unix seconds.
    values: Sequence[float]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _field(number: int, contents: bytes) -> bytes:
    return bytes([number << 3 | 2]) + _varint(len(contents)) + contents


@functools.lru_cache(100_000)
def _label(name: str, value: str) -> bytes:
    return _field(1, _field(1, name.encode()) + _field(2, value.encode()))


@functools.lru_cache(100)
def _sample_layout(times: tuple[float, ...]) -> tuple[struct.Struct, list[Any]]:
    """Many series have the same times, so only their values are filled in."""
    ends = [b"\x10" + _varint(round(1000 * one)) for one in times]
    parts = [part for end in ends for part in (bytes([0x12, 9 + len(end), 9]), 0.0, end)]
    return struct.Struct("<" + "".join(f"3sd{len(end)}s" for end in ends)), parts


def _encode(series: Series) -> bytes:
    """Returns a TimeSeries of the remote write protocol."""
    layout, parts = _sample_layout(series.times)
    parts[1::3] = series.values
    labels = b"".join(_label(*label) for label in sorted(series.labels.items()))
    return _field(1, labels + layout.pack(*parts))


def series_in(scrapes: Iterable[tuple[float, str]], **more: str) -> list[Series]:
    """Turns the time and the text of each scrape into series."""
    found: dict[str, list[tuple[float, float]]] = {}
    for when, text in scrapes:
        for name, value in re.findall(r"^(throttlescope_\w+\{.*\}) (\S+)$", text, re.M):
            found.setdefault(name, []).append((when, float(value)))
    return [
        Series(
            {"__name__": name.split("{")[0], **dict(re.findall(r'(\w+)="([^"]*)"', name)), **more},
            tuple(when for when, _ in samples), [value for _, value in samples],
        )
        for name, samples in found.items()
    ]


@dataclass(frozen=True)
class Server:
    url: str

    def write(self, all_series: Iterable[Series]) -> None:
        """Prometheus refuses a sample that is more than an hour older than its latest one."""
        batch = bytearray()
        for series in all_series:
            batch += _encode(series)
            if len(batch) >= MAX_WRITE_BYTES:
                self._send(bytes(batch))
                batch.clear()
        if batch:
            self._send(bytes(batch))

    def _send(self, message: bytes) -> None:
        # This is Snappy's format, with one literal and no compression.
        body = _varint(len(message)) + struct.pack("<BI", 63 << 2, len(message) - 1) + message
        _OPENER.open(f"{self.url}/api/v1/write", body).close()

    def query(self, expression: str, start: float, end: float, step: float) -> list[Series]:
        form = {"query": expression, "start": start, "end": end, "step": step}
        body = urllib.parse.urlencode(form).encode()
        with _OPENER.open(f"{self.url}/api/v1/query_range", body) as answer:
            return [
                Series(
                    one["metric"], tuple(when for when, _ in one["values"]),
                    [float(value) for _, value in one["values"]],
                )
                for one in json.load(answer)["data"]["result"]
            ]

    def evaluate_rules(self, after: float, until: float) -> None:
        """Stores what the shipped recording rules would have stored in that time."""
        [group] = yaml.safe_load(RULES.read_text())["groups"]
        for rule in group["rules"]:
            self.write(
                Series(one.labels | {"__name__": rule["record"]}, one.times, one.values)
                for one in self.query(rule["expr"], after + RULE_INTERVAL_S, until, RULE_INTERVAL_S)
            )


@contextlib.contextmanager
def running(folder: Path, *options: str) -> Iterator[Server]:
    """The folder keeps the data, so a second server with other options can use it."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "prometheus.yml").write_text("{}")
    address = f"127.0.0.1:{free_port()}"
    command = [
        str(prometheus.server()), f"--config.file={folder}/prometheus.yml",
        f"--storage.tsdb.path={folder}/data", "--storage.tsdb.retention.time=10y",
        f"--web.listen-address={address}", "--web.enable-remote-write-receiver", *options,
    ]
    log = folder / "prometheus.log"
    with log.open("w") as file, subprocess.Popen(command, stderr=file) as process:
        try:
            while "Server is ready" not in log.read_text():
                assert process.poll() is None, log.read_text()
                time.sleep(0.05)
            yield Server(f"http://{address}")
        finally:
            process.terminate()
