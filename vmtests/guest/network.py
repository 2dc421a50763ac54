"""Provides the drivers that a node needs for a network, which are modules in Debian's kernels."""

import lzma
import tarfile
import tempfile
from pathlib import Path

from .cache import cached, digest
from .debian import Suite
from .kernels import SERIES

# A module comes after those that it needs. A kernel can have some of them built in.
MODULES = """
    virtio virtio_ring virtio_pci_legacy_dev virtio_pci_modern_dev virtio_pci failover net_failover
    dimlib virtio_net veth
""".split()


def drivers(kernel: str) -> Path:
    """Returns an archive of modules, whose names sort in the order in which they must be loaded."""
    series = SERIES[kernel]

    def make(folder: Path) -> None:
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            suite = Suite(series.suite, scratch)
            package = series.package.format(series.choose_version(suite.package_names()))
            suite.unpack([package], scratch / "files")
            with tarfile.open(folder / "drivers.tar", "w") as archive:
                for number, module in enumerate(MODULES):
                    for path in list((scratch / "files").rglob(f"{module}.ko*")):
                        if path.suffix == ".xz":
                            path.write_bytes(lzma.decompress(path.read_bytes()))
                        archive.add(path, f"{number:02}-{module}.ko")

    return cached(f"drivers-{series.version}-{digest(MODULES)}", make) / "drivers.tar"
