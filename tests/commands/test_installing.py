"""The man page, the completions, and what cmake --install leaves."""

import os
import re
import subprocess

import pytest
from product import BINARY, KEPT, ROOT, throttlescope

COMMANDS = re.findall(r"^  ([a-z]+) [ (]", throttlescope("--help").stdout, re.M)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    command = ["cmake", "--install", ROOT / "build", "--prefix", folder]
    subprocess.run(command, check=True, capture_output=True)
    return folder


def options_of(command):
    return set(re.findall(r"^  +(?:-\w, )?(--[a-z-]+)", throttlescope(command, "-h").stdout, re.M))


def test_the_binary_and_its_unit_are_installed(prefix):
    assert (prefix / "bin/throttlescope").read_bytes() == BINARY.read_bytes()
    assert "serve" in (prefix / "lib/systemd/system/throttlescope.service").read_text()


def test_the_man_page_renders_and_has_every_option(prefix):
    page = subprocess.run(
        ["man", "--warnings", "-l", prefix / "share/man/man8/throttlescope.8"],
        env=os.environ | {"MANWIDTH": "200", "LC_ALL": "C"},
        capture_output=True,
        text=True,
    )
    assert page.stderr == "" and {"live", "serve", "whatif"} < set(COMMANDS)
    for command in COMMANDS:
        assert [one for one in options_of(command) if one not in page.stdout] == []


def bash_offers(prefix, *words):
    script = """source "$0"; COMP_WORDS=(throttlescope "$@"); COMP_CWORD=$#
        _throttlescope; printf '%s\\n' "${COMPREPLY[@]}" """
    file = prefix / "share/bash-completion/completions/throttlescope"
    offers = subprocess.check_output(["bash", "-c", script, file, *words], cwd=KEPT, text=True)
    return set(offers.split())


def test_bash_offers_commands_options_values_and_files(prefix):
    assert bash_offers(prefix, "") == set(COMMANDS)
    assert bash_offers(prefix, "serve", "--") >= options_of("serve")
    assert bash_offers(prefix, "events", "--format", "=", "p") == {"perfetto"}
    assert bash_offers(prefix, "--hist", "stall,e") == {"stall,exhausted"}
    assert bash_offers(prefix, "report", "classic.t") == {"classic.trace"}


@pytest.mark.parametrize(
    "typed, completed",
    [
        ("wha", "whatif"),
        ("serve --cool", "serve --cool-down="),
        ("events --format perf", "events --format perfetto"),
        ("report classic.t", "report classic.trace"),
    ],
)
def test_zsh_completes_at_a_prompt(prefix, tmp_path, typed, completed):
    (tmp_path / ".zshrc").write_text(
        f"fpath+=({prefix}/share/zsh/site-functions); autoload compinit; compinit -u -D\n"
        f'throttlescope() {{ echo "$@" >{tmp_path}/line; exit }}\n'
    )
    terminal, shell_side = os.openpty()
    shell = subprocess.Popen(
        ["zsh", "-d", "-i"],
        cwd=KEPT,
        env=os.environ | {"ZDOTDIR": str(tmp_path), "TERM": "xterm"},
        start_new_session=True,
        **dict.fromkeys(("stdin", "stdout", "stderr"), shell_side),
    )
    # zsh's line editor asks for bracketed paste when it has started.
    shown = b""
    while b"\x1b[?2004h" not in shown:
        shown += os.read(terminal, 4096)
    os.write(terminal, f"throttlescope {typed}\t\n".encode())
    shell.wait(60)
    assert (tmp_path / "line").read_text().strip() in (completed, completed.rstrip("="))


@pytest.mark.parametrize("options", [[], ["-DTHROTTLESCOPE_WERROR=ON"]], ids=["plain", "werror"])
def test_warnings_are_errors_only_on_request(tmp_path, options):
    subprocess.run(["cmake", "-S", ROOT, "-B", tmp_path, *options], check=True, capture_output=True)
    for file in ("compile_commands.json", "probes/probes/compile_flags.txt"):
        assert ("-Werror" in (tmp_path / file).read_text()) == bool(options)


def test_the_projects_own_build_treats_warnings_as_errors():
    for file in ("compile_commands.json", "probes/probes/compile_flags.txt"):
        assert "-Werror" in (ROOT / "build" / file).read_text()
