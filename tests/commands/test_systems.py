"""Checks what `limits` says about a node's scheduler, on copies of a node's files."""

import pytest
from fake_node import FakeNode
from product import json_lines, throttlescope


@pytest.fixture
def node(tmp_path):
    node = FakeNode(tmp_path)
    node.cgroup("app", 50000)
    node.write("sys/kernel/sched_ext/state", "disabled")
    return node


def options(node):
    return ["limits", "--host-root", node.root, "--interval", "0s"]


@pytest.mark.parametrize(
    "file, contents, words",
    [
        ("sys/kernel/sched_ext/state", "enabled", "sched_ext"),
        ("proc/sys/kernel/sched_cfs_bw_burst_enabled", "0", "ANCK"),
    ],
)
def test_a_node_that_throttles_differently_gets_a_caveat(node, file, contents, words):
    assert json_lines(*options(node))[0]["warnings"] == []
    node.write(file, contents)
    [warning] = json_lines(*options(node))[0]["warnings"]
    assert words in warning
    assert f"Caveat: {warning}" in throttlescope(*options(node)).stdout
