"""Scripts keep working: the output still has everything that a released version printed.

Each file in tests/released is named for a released commit. It maps command lines to the output of
that commit's binary, run in tests/traces with TZ=UTC.
"""

import csv
import gzip
import json

import pytest
from product import KEPT, ROOT, assert_has_all_of, throttlescope

CASES = [
    pytest.param(line, output, id=f"{path.name[:7]} {line}")
    for path in sorted((ROOT / "tests" / "released").glob("*.json.gz"))
    for line, output in json.loads(gzip.decompress(path.read_bytes())).items()
]
assert CASES


@pytest.mark.parametrize("line, released", CASES)
def test_the_output_has_all_that_was_released(line, released, monkeypatch):
    monkeypatch.chdir(KEPT)
    output = throttlescope(*line.split()).stdout
    if line.endswith("csv"):
        rows, released_rows = (list(csv.reader(text.splitlines())) for text in (output, released))
        assert [row[: len(released_rows[0])] for row in rows] == released_rows
    elif line.endswith("perfetto"):
        assert_has_all_of(json.loads(output), json.loads(released))
    else:
        assert_has_all_of(*(list(map(json.loads, one.splitlines())) for one in (output, released)))
