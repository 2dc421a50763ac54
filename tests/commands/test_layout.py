"""The source keeps the layout that docs/architecture.md describes."""

import re

import pytest
from product import ROOT

USER = ROOT / "user"
LINKS = {
    name: links.split()
    for name, links in re.findall(
        r"^add_layer\((\w+)(.*)\)", (ROOT / "CMakeLists.txt").read_text(), re.M
    )
}


def allowed_in(layer):
    return {layer}.union(*(allowed_in(link) for link in LINKS[layer] if link in LINKS))


@pytest.mark.parametrize("layer", sorted(path.name for path in USER.iterdir()))
def test_a_layer_includes_only_the_layers_below_it(layer):
    includes = [
        (str(path.relative_to(ROOT)), included)
        for path in (USER / layer).rglob("*.?pp")
        for included in re.findall(r'^#include "(\w+)/', path.read_text(), re.M)
    ]
    assert includes
    assert [pair for pair in includes if pair[1] not in allowed_in(layer)] == []


def test_no_folder_holds_over_30_files():
    counts = {
        str(folder.relative_to(ROOT)): sum(path.is_file() for path in folder.iterdir())
        for folder in USER.rglob("*")
        if folder.is_dir()
    }
    assert 0 < max(counts.values()) <= 30, counts
