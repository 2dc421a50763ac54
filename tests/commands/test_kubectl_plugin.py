"""What the kubectl plugin does before it calls kubectl. The node tests run it on a real cluster."""

import re
import shlex
import shutil
import subprocess

import pytest
from mac_tools import SHELLS, TOOLS, install_mac_tools
from product import KEPT, ROOT

PLUGIN = ROOT / "kubectl/kubectl-throttlescope"
SOURCES = [PLUGIN, *sorted((PLUGIN.parent / "lib").glob("*.sh"))]


@pytest.fixture(params=SHELLS)
def plugin(request, tmp_path):
    """Runs the plugin through a link, with no kubectl on the PATH."""
    tools = tmp_path / "tools"
    tools.mkdir()
    install_mac_tools(tools)
    (tools / PLUGIN.name).symlink_to(PLUGIN)

    def run(arguments, status):
        done = subprocess.run(
            [*SHELLS[request.param], tools / PLUGIN.name, *shlex.split(arguments)],
            cwd=tmp_path, env={"PATH": str(tools)}, stdin=subprocess.DEVNULL, capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.mark.parametrize("arguments, words", [
    ("", "no pod was named"),
    ("''", "is empty"),
    ("web --pod web", "there is no option '--pod'"),
    ("web -n", "-n needs a value"),
    ("web --duration --json", "--duration needs a value"),
    ("web -l app=web", "not both"),
    ("web -A", "-A needs -l"),
    ("web -o yaml", "text, json and html"),
    ("web -o web.trace", "use record -o"),
    ("web -o missing/report.txt", "does not exist"),
    ("web -o .", "is a folder"),
    ("web -o a --save ./a", "cannot both go"),
    ("web --force", "--force needs --save"),
    ("web --max-nodes 0", "--max-nodes"),
    ("""web --image 'a", "privileged": "true'""", "not the name of an image"),
    ("web --tracer-namespace 'a b'", "not the name of a namespace"),
    ("web -c 'a\nb'", "line break"),
    ("web -- make", "does not run a command"),
    ("record web", "record needs -o"),
    ("record web -o a --goal 'x<1'", "--goal is for a report"),
    ("record web -o a --json", "--format is for a report"),
    ("top web", "needs a terminal"),
    ("web --during stalled", "--during is for profile"),
    ("profile web --during never", "stalled, calm or all"),
    ("profile web --functions 0", "a number above 0"),
    ("profile web --functions 5 -o a.folded", "cannot be used with the folded format"),
    ("profile web --fail-if 'x>1'", "--fail-if is for a report"),
    ("profile web -o page.html", "report --stacks -o report.html"),
    ("profile web --format csv", "text, json, folded or pprof"),
    ("rightsize --stacks", "--stacks is for tracing"),
    ("web --window 7d", "--window is for rightsize"),
    ("rightsize --duration=5s", "--duration is for tracing"),
    ("rightsize --prometheus http://me:secret@prometheus", "a password in the URL"),
])
def test_wrong_usage_is_refused_with_its_cause(plugin, arguments, words):
    done = plugin(arguments, 2)
    assert done.stdout == "" and done.stderr.startswith("kubectl throttlescope: ")
    assert words in done.stderr


@pytest.mark.parametrize("arguments", [
    "web -nshop -c=app", "-n shop deploy web", "-lapp=web -A -ojson", "top-pod --context='a b'",
    "report record --duration=5s --fail-if 'stalls.p99>20ms'", "web -o 'my report.HTML'",
    "web --stacks --stack-rate 499", "profile web --during=stalled --top 1 -o cpu.pb.gz",
    "rightsize", "rightsize -n shop deploy/web -o yaml --goal-for 'batch:stalled_share<50%'",
])
def test_the_forms_that_kubectl_takes_are_accepted(plugin, arguments):
    assert plugin(arguments, 1).stderr == "kubectl throttlescope: kubectl is not on the PATH\n"


def test_a_report_does_not_overwrite_a_trace(plugin, tmp_path):
    shutil.copy(KEPT / "classic.trace", tmp_path / "kept")
    assert "may hold a trace" in plugin("web -o kept", 2).stderr


def test_every_option_in_the_help_is_known(plugin):
    options = set(re.findall(r"(?<![\w-])--[a-z-]+", plugin("--help", 0).stdout)) - {"--help"}
    known = (PLUGIN.parent / "lib/options.sh").read_text().split("\nEND\n")[1]
    assert len(options) > 25
    assert [one for one in options if not re.search(rf"{one}[ )]", known)] == []


def test_the_tools_get_only_options_that_macos_has():
    """These are the options in the manual pages of macOS, and in POSIX but for `head -c`."""
    allowed = {
        "cut": "c", "grep": "Eqx", "gzip": "cd", "head": "c", "mktemp": "d", "od": "AnNtx14",
        "rm": "rf", "sed": "ne", "sort": "u", "tail": "cn", "tr": "cd", "wc": "cl", "awk": "vF",
    }
    code = "\n".join(re.sub(r"(?m)^\s*#.*", "", path.read_text()) for path in SOURCES)
    calls = re.findall(rf"\b({'|'.join([*TOOLS, 'awk'])})((?: --?\w\S*)+)", code)
    assert len(calls) > 30
    for tool, options in calls:
        assert set(re.sub(r"[ -]|\W+$", "", options)) <= set(allowed.get(tool, "")), (tool, options)
        assert " --" not in options
    # The sed of macOS has none of GNU's escapes, and eval would make a name into code.
    assert not re.search(r"sed .*\\[+?|sSwWb<>]", code) and not re.search(r"\beval\b", code)
