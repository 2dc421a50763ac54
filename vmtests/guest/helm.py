"""Provides Helm, which Debian does not have. As a program, this module prints Helm's path."""

import sys
from pathlib import Path

from .debian import Unavailable
from .servers import from_conda_forge

# Both major versions are in wide use, and they check a chart's schema with different libraries.
VERSIONS = ("4.2", "3.14")


def program(version: str = VERSIONS[0]) -> Path:
    return from_conda_forge([f"kubernetes-helm={version}"], ["helm"]) / "bin/helm"


if __name__ == "__main__":
    try:
        print(program())
    except Unavailable as error:
        sys.exit(f"Helm is not installed, and it could not be fetched: {error}")
