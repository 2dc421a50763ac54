"""Fills a folder with first inputs for the fuzzer of request logs, one in each format."""

import gzip
import sys
from pathlib import Path

from log_writers import WRITERS

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
requests = [(1_772_366_650_123_456_789 + index * 7_000_000, 12_345_678) for index in range(5)]
for name, write in WRITERS.items():
    (folder / name).write_text("".join(write(requests)))
(folder / "gzip").write_bytes(gzip.compress((folder / "plain.csv").read_bytes()))
(folder / "spreadsheet").write_text(
    'Title\r\nPod;Start;Latency (ms)\r\n"cart-1";2026-03-01 12:04:10,123+01:00;1.234,5\r\n'
)
