"""Writes one OCI image archive for several architectures. It needs no daemon and no root.

Usage: oci_image.py ARCHIVE NAME:TAG ARCHITECTURE=FOLDER...

Each folder becomes the root folder of its architecture's image. umoci makes those images, but it
cannot join them in an index, so this program adds the index.
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

CONTAINERFILE = Path(__file__).resolve().parent.parent / "deploy/Containerfile"
INDEX_TYPE = "application/vnd.oci.image.index.v1+json"

Descriptor = dict[str, Any]


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def containerfile_settings() -> list[str]:
    """Returns umoci's options for an image that starts as the Containerfile's image does."""
    lines = [line for line in CONTAINERFILE.read_text().splitlines() if line[:1].isupper()]
    instructions = dict(line.split(" ", 1) for line in lines)
    return [
        f"--config.exposedports={instructions['EXPOSE']}/tcp",
        *(f"--config.entrypoint={word}" for word in json.loads(instructions["ENTRYPOINT"])),
        *(f"--config.cmd={word}" for word in json.loads(instructions["CMD"])),
    ]


def pack(folder: Path, archive: Path, date: datetime) -> None:
    """The archive does not show who made it, or with which umask."""
    run(
        "tar", "--create", "--sort=name", "--owner=0", "--group=0", "--numeric-owner",
        "--mode=u=rwX,go=rX", f"--mtime={date.isoformat()}", "--file", archive,
        "--directory", folder, *sorted(os.listdir(folder)),
    )


def add_image(layout: Path, architecture: str, folder: Path, date: datetime) -> Descriptor:
    image = f"--image={layout}:{architecture}"
    layer = layout.with_name("layer.tar")
    pack(folder, layer, date)
    run("umoci", "new", image)
    run("umoci", "raw", "add-layer", f"--history.created={date.isoformat()}", image, layer)
    run(
        "umoci", "config", "--no-history", image, "--os=linux", f"--architecture={architecture}",
        f"--created={date.isoformat()}", *containerfile_settings(),
    )
    # This removes the images of the earlier steps.
    run("umoci", "gc", f"--layout={layout}")
    manifests = json.loads((layout / "index.json").read_text())["manifests"]
    [manifest] = [one for one in manifests if architecture in one["annotations"].values()]
    descriptor = {key: manifest[key] for key in ("mediaType", "digest", "size")}
    return descriptor | {"platform": {"os": "linux", "architecture": architecture}}


def index_of(descriptors: list[Descriptor]) -> bytes:
    index = {"schemaVersion": 2, "mediaType": INDEX_TYPE, "manifests": descriptors}
    return json.dumps(index).encode()


def join_images(layout: Path, name: str, images: list[Descriptor]) -> None:
    index = index_of(images)
    digest = hashlib.sha256(index).hexdigest()
    (layout / "blobs/sha256" / digest).write_bytes(index)
    # containerd takes the name from the first annotation, and Podman from the second.
    names = {"io.containerd.image.name": name, "org.opencontainers.image.ref.name": name}
    descriptor = {"mediaType": INDEX_TYPE, "digest": f"sha256:{digest}", "size": len(index)}
    (layout / "index.json").write_bytes(index_of([descriptor | {"annotations": names}]))


def write_archive(archive: Path, name: str, folders: dict[str, Path]) -> None:
    # The date comes from the files, so that the same files give the same digest.
    seconds = int(max(folder.stat().st_mtime for folder in folders.values()))
    date = datetime.fromtimestamp(seconds, timezone.utc)
    with tempfile.TemporaryDirectory() as scratch:
        layout = Path(scratch) / "layout"
        run("umoci", "init", f"--layout={layout}")
        join_images(layout, name, [add_image(layout, *pair, date) for pair in folders.items()])
        pack(layout, archive, date)


if __name__ == "__main__":
    if len(sys.argv) < 4 or not all("=" in word for word in sys.argv[3:]):
        sys.exit(__doc__)
    pairs = (word.split("=", 1) for word in sys.argv[3:])
    write_archive(Path(sys.argv[1]), sys.argv[2], {key: Path(path) for key, path in pairs})
