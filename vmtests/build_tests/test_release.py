"""Real tools read, import and run the files that `scripts/package all` makes."""

import functools
import hashlib
import json
import os
import subprocess
import tarfile
import threading
from pathlib import Path
from typing import Any

import pytest
import yaml
from boots import BootOutput, on
from guest import helm
from product import ROOT, throttlescope
from real_node import node_boot

PACKAGES = ROOT / "build/packages"
VERSION = throttlescope("--version").stdout.split()[-1]
IMAGE_NAME = f"localhost/throttlescope:{VERSION}"
IMAGE = f"throttlescope-{VERSION}-image.tar"
PLUGIN = f"kubectl-throttlescope-{VERSION}.tar.gz"
NOTICES = "THIRD-PARTY-NOTICES"
DOWNLOADS = "https://downloads.example.invalid/o'clock&co/"
# These are the words of readelf, and the folder of each architecture's build.
MACHINES = {"amd64": "X86-64", "arm64": "AArch64"}
BUILDS = {"amd64": ROOT / "build", "arm64": ROOT / "build/arm64"}

# The boots ask for the files from their own threads.
PACKAGING = threading.Lock()


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def package_all() -> list[str]:
    environment = os.environ | {"THROTTLESCOPE_DOWNLOAD_URL": DOWNLOADS}
    command = [ROOT / "scripts/package", "all"]
    return subprocess.check_output(command, env=environment, text=True).split()


printed_paths = functools.cache(package_all)


def package(name: str) -> Path:
    with PACKAGING:
        assert f"build/packages/{name}" in printed_paths()
    return PACKAGES / name


def inspect_image(*options: str) -> Any:
    return json.loads(output("skopeo", "inspect", *options, f"oci-archive:{package(IMAGE)}"))


def assert_is_stripped_and_static(binary: Path, architecture: str) -> None:
    description = output("readelf", "--file-header", "--sections", "--segments", binary)
    assert MACHINES[architecture] in description and os.access(binary, os.X_OK)
    assert ".symtab" not in description and "INTERP" not in description


def assert_are_the_notices_of(notices: Path, architecture: str) -> None:
    link_map = BUILDS[architecture] / "throttlescope.map"
    assert notices.read_text() == output("/usr/bin/python3", ROOT / "scripts/notices.py", link_map)


def test_skopeo_copies_both_architectures(tmp_path: Path) -> None:
    output("skopeo", "copy", "--all", f"oci-archive:{package(IMAGE)}", f"dir:{tmp_path}")
    index = json.loads((tmp_path / "manifest.json").read_text())
    assert [image["platform"] for image in index["manifests"]] == [
        {"os": "linux", "architecture": architecture} for architecture in MACHINES
    ]
    assert len(list(tmp_path.glob("*.manifest.json"))) == 2


@pytest.mark.parametrize("architecture", MACHINES)
def test_each_image_has_only_its_binary_and_the_notices(tmp_path: Path, architecture: str) -> None:
    choice, copy = f"--override-arch={architecture}", f"{tmp_path}/layout:one"
    output("skopeo", "copy", choice, f"oci-archive:{package(IMAGE)}", f"oci:{copy}")
    output("umoci", "raw", "unpack", "--rootless", "--image", copy, tmp_path / "root")
    assert sorted(os.listdir(tmp_path / "root")) == [NOTICES, "throttlescope"]
    assert_is_stripped_and_static(tmp_path / "root/throttlescope", architecture)
    assert_are_the_notices_of(tmp_path / "root" / NOTICES, architecture)
    assert inspect_image("--config", choice)["architecture"] == architecture


def test_the_plugins_archive_has_the_script_and_both_binaries(tmp_path: Path) -> None:
    with tarfile.open(package(PLUGIN)) as archive:
        # krew refuses every other kind of entry, such as a link.
        assert all(member.isfile() or member.isdir() for member in archive)
        archive.extractall(tmp_path)
    sources = [path for path in (ROOT / "kubectl").rglob("[!.]*") if path.is_file()]
    for source in sources:
        assert (tmp_path / source.relative_to(ROOT / "kubectl")).read_bytes() == source.read_bytes()
    assert os.access(tmp_path / "kubectl-throttlescope", os.X_OK)
    for architecture in MACHINES:
        assert_is_stripped_and_static(tmp_path / f"bin/throttlescope-{architecture}", architecture)
        assert_are_the_notices_of(tmp_path / f"{NOTICES}-{architecture}", architecture)


def test_the_krew_manifest_describes_the_archive() -> None:
    manifest = yaml.safe_load(package("throttlescope.yaml").read_text())
    assert manifest["metadata"]["name"] == "throttlescope"
    assert manifest["spec"]["version"] == f"v{VERSION}"
    [platform] = manifest["spec"]["platforms"]
    assert platform["sha256"] == hashlib.sha256(package(PLUGIN).read_bytes()).hexdigest()
    assert platform["uri"] == DOWNLOADS + PLUGIN
    assert platform["bin"] in output("tar", "-tf", package(PLUGIN)).split()
    assert platform["selector"]["matchExpressions"][0]["values"] == ["darwin", "linux"]


def test_packaging_again_gives_the_same_image_and_the_same_plugin() -> None:
    files = [package(IMAGE), package(PLUGIN)]
    before = [hashlib.sha256(file.read_bytes()).digest() for file in files]
    with PACKAGING:
        package_all()
    assert [hashlib.sha256(file.read_bytes()).digest() for file in files] == before


def test_a_download_address_that_is_no_address_is_refused() -> None:
    environment = os.environ | {"THROTTLESCOPE_DOWNLOAD_URL": "my downloads"}
    done = subprocess.run([ROOT / "scripts/package", "all"], env=environment, capture_output=True)
    assert done.returncode == 2 and b"THROTTLESCOPE_DOWNLOAD_URL must be" in done.stderr


def test_the_packaged_chart_names_the_packaged_image() -> None:
    chart = package(f"throttlescope-{VERSION}.tgz")
    manifests = output(helm.program(), "template", chart, "--set", "dashboard.enabled=true")
    assert f'image: "{IMAGE_NAME}"' in manifests and '"uid": "throttlescope"' in manifests


@pytest.mark.parametrize("architecture", MACHINES)
def test_each_deb_has_its_notices(tmp_path: Path, architecture: str) -> None:
    output("dpkg-deb", "-x", package(f"throttlescope_{VERSION}_{architecture}.deb"), tmp_path)
    assert_are_the_notices_of(tmp_path / "usr/share/doc/throttlescope" / NOTICES, architecture)


IMPORTS = f"""
systemctl start containerd
ctr images import --snapshotter native /usr/local/bin/{IMAGE}
systemd-run --quiet --unit shop -p CPUQuota=5% workload --duration 1h
ctr run --detach --snapshotter native --net-host --privileged \\
    --mount type=bind,src=/sys/fs/cgroup,dst=/host/sys/fs/cgroup,options=rbind:ro \\
    {IMAGE_NAME} tracer
await sh -c 'busybox wget -q -O - 127.0.0.1:9779/metrics | grep shop.service'
busybox wget -q -O metrics 127.0.0.1:9779/metrics

podman load --quiet -i /usr/local/bin/{IMAGE}
podman run --rm --network none --pull never {IMAGE_NAME} --version >version
podman inspect --format '{{{{json .Config}}}}' {IMAGE_NAME} >loaded.json

mkdir /tmp/context
cp /usr/local/bin/throttlescope /tmp/context
podman build --quiet -f /usr/local/bin/Containerfile -t built /tmp/context
podman inspect --format '{{{{json .Config}}}}' built >built.json
cp /usr/local/bin/{NOTICES} /tmp/context
podman build --quiet -f /usr/local/bin/Containerfile -t with-notices /tmp/context
ls "$(podman image mount with-notices)" >built.files
"""
FILES = (functools.partial(package, IMAGE), ROOT / "deploy/Containerfile", ROOT / "build" / NOTICES)
NODES = [node_boot("6.12", IMPORTS, "image", programs=FILES)]


@on(NODES)
def test_containerd_imports_the_image_whose_own_command_serves_metrics(guest: BootOutput) -> None:
    assert 'limit_cores{group="shop.service",unit="shop.service"} 0.05' in guest.text("metrics")


@on(NODES)
def test_podman_loads_an_image_that_starts_as_the_containerfiles_does(guest: BootOutput) -> None:
    assert guest.text("version").split()[-1] == VERSION
    [loaded], [built] = guest.records("loaded.json"), guest.records("built.json")
    for key in ("Entrypoint", "Cmd", "ExposedPorts"):
        assert loaded[key] == built[key]
    assert {NOTICES, "throttlescope"} <= set(guest.text("built.files").split())
