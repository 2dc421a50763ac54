import subprocess

import pytest


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    """Returns the files of a self-signed certificate for localhost, and of its key."""
    folder = tmp_path_factory.mktemp("certificate")
    subprocess.run(
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -out cert.pem -keyout key.pem"
        " -addext subjectAltName=DNS:localhost".split(),
        cwd=folder,
        check=True,
        capture_output=True,
    )
    return folder / "cert.pem", folder / "key.pem"
