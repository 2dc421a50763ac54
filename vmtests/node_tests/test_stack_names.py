"""Samples stripped programs of many releases of Go, and Python and .NET with their perf maps."""

import pytest
from boots import boot, on
from guest import go_and_dotnet, jvms, stack_runtimes, stacks
from guest.stack_runtimes import DOTNET, GO_BUILDS, GO_VERSIONS, PYTHON
from profiles import folded, profile, share, share_calling

GO_PROGRAMS = [
    f"go-{version}-{build}" for version in GO_VERSIONS for build in (*GO_BUILDS, "no-sections")
]
GO_SCRIPT = f"""
{stacks.FUNCTIONS}
start_tracer go record --stacks -o go.trace
for program in {" ".join(GO_PROGRAMS)}; do
    make_group $program 90000
    in_group $program $program
done
stop_tracers go
profiles go
"""

RUNTIMES_SCRIPT = f"""
{stacks.FUNCTIONS}
sample() {{
    local group="$1"
    shift
    make_group "$group"
    until_ready contained "$group" 'mount -t proc proc /proc' "$@"
    pause 2
    set_limit "$group" 50000
    throttlescope record --stacks --cgroup "$group" --duration 3s -o "$group.trace"
    kill_group "$group"
    profiles "$group"
}}
sample python {PYTHON}d -S -X perf /etc/stacks/work.py
sample plain-python {PYTHON} -S /etc/stacks/work.py
sample dotnet env DOTNET_PerfMapEnabled=1 {DOTNET} /opt/Work.dll
sample plain-dotnet {DOTNET} /opt/Work.dll
"""

SETTINGS = {"cpus": 1, "memory_mib": 2048, "refill_phase_us": None}
FOLDERS = (stacks.scripts, jvms.system_libraries)
GO_BOOTS = [boot("6.12", GO_SCRIPT, folders=(*FOLDERS, stack_runtimes.go_programs), **SETTINGS)]
RUNTIMES = (stack_runtimes.python, go_and_dotnet.dotnet_programs, stack_runtimes.dotnet_program)
RUNTIME_BOOTS = [boot("6.12", RUNTIMES_SCRIPT, folders=(*FOLDERS, *RUNTIMES), **SETTINGS)]


@on(GO_BOOTS)
@pytest.mark.parametrize("program", GO_PROGRAMS)
def test_a_stripped_go_program_is_named_from_its_own_table(guest, program):
    assert share_calling(folded(guest, "go", program), "runtime.main", "main.inner") > 0.6


@on(RUNTIME_BOOTS)
def test_python_functions_are_named_with_the_flag_that_the_note_gives(guest):
    assert "-X perf" in " ".join(profile(guest, "plain-python", "plain-python")["notes"])
    assert share(profile(guest, "python", "python"), "py::count_primes", "with_calls") > 0.8


@on(RUNTIME_BOOTS)
def test_dotnet_functions_are_named_with_the_setting_that_the_note_gives(guest):
    assert "DOTNET_PerfMapEnabled=1" in profile(guest, "plain-dotnet", "plain-dotnet")["notes"][0]
    assert share(profile(guest, "dotnet", "dotnet"), "Work::CountPrimes(int32)") > 0.8
    assert share_calling(folded(guest, "dotnet", "dotnet"), "Work::Main()", "CountPrimes") > 0.8
