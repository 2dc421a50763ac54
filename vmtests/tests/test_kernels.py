"""Checks which version of a kernel is fetched. These tests need no guest and no mirror."""

import pytest
from guest import kernels
from guest.debian import Unavailable

SERIES = kernels.Series("6.1", "6.1.0-50", "bookworm", "linux-image-{}-cloud-amd64")
OTHERS = ["linux-image-6.12.9-cloud-amd64", "linux-image-6.1.0-200-cloud-amd64-dbg"]


def packages(*versions):
    return OTHERS + [f"linux-image-6.1.0-{version}-cloud-amd64" for version in versions]


def test_the_recorded_version_is_preferred_to_a_newer_one():
    assert SERIES.choose_version(packages(49, 50, 51)) == "6.1.0-50"


def test_without_the_recorded_version_the_newest_of_the_series_is_chosen():
    assert SERIES.choose_version(packages(51, 100, 99)) == "6.1.0-100"


def test_a_mirror_without_the_series_is_an_error():
    with pytest.raises(Unavailable, match="update vmtests/kernels.txt"):
        SERIES.choose_version(OTHERS)


def test_only_another_version_gets_a_notice():
    assert SERIES.notice("6.1.0-50") is None
    assert "6.1.0-51 for 6.1, because the mirror did not have 6.1.0-50" in SERIES.notice("6.1.0-51")
