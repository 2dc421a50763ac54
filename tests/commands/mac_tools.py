"""Makes a folder with only those tools that macOS has too, in forms that lack GNU's options."""

import shutil

TOOLS = """
    cat cp cut date dd dirname grep gzip head mkdir mkfifo mktemp mv od readlink rm sed sleep sort
    stty tail tr wc
""".split()
# macOS has the awk of its original authors. Its /bin/sh is bash in POSIX mode, dash or zsh.
SHELLS = {
    "dash": [shutil.which("dash")],
    "bash": [shutil.which("bash"), "--posix"],
    "zsh": [shutil.which("zsh"), "--emulate", "sh"],
}


def install_mac_tools(folder):
    for tool in TOOLS:
        (folder / tool).symlink_to(shutil.which("busybox"))
    awk = shutil.which("original-awk")
    assert awk, "run scripts/setup test"
    (folder / "awk").symlink_to(awk)
