"""Fills a folder with first inputs for the fuzzer, made from the kept traces."""

import gzip
import sys
from pathlib import Path

from tracefile import SYNC, chunks

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for trace in (Path(__file__).parent.parent / "traces").glob("*.trace"):
    contents = trace.read_bytes()
    records = [chunk.records() for chunk in chunks(contents)]
    (folder / f"{trace.stem}-file").write_bytes(b"\0" + contents)
    (folder / f"{trace.stem}-gzip").write_bytes(b"\0" + gzip.compress(contents))
    for choices in (0x01, 0x07, 0x09, 0x19, 0x29, 0x39):
        length = 6000 if trace.stem == "stacks" else 1500
        some = SYNC.join([records[0], records[1][:length], records[-1]])
        (folder / f"{trace.stem}-{choices}").write_bytes(bytes([choices]) + some)
