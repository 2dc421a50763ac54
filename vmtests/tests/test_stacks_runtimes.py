"""Samples Node.js and Java in containers, with and without the flags that the notes ask for."""

from boots import boot, on
from guest import programs, servers, stacks
from profiles import folded, profile, share, share_calling

NODE_FLAGS = "--perf-basic-prof --interpreted-frames-native-stack"

SCRIPT = f"""
{stacks.FUNCTIONS}
cd /tmp
# sample GROUP: the group gets its limit only now, so that its program has started quickly.
sample() {{
    set_limit "$1" 50000
    throttlescope record --stacks --cgroup "$1" --duration 2s --attach $ATTACH -o "/out/$1.trace"
    kill_group "$1"
    (cd /out && profiles "$1")
}}
for group in node plain-node java plain-java; do make_group $group; done

until_ready contained node : node {NODE_FLAGS} /etc/stacks/work.js
ls /tmp "/proc/$(pid_in node)/root/tmp" >/out/node.files
sample node
until_ready in_group plain-node node /etc/stacks/work.js
sample plain-node

until_ready contained java 'mount -t proc proc /proc' {stacks.JAVA} -XX:+PreserveFramePointer Work
set_limit java 10000
{stacks.JCMD} "$(pid_in java)" Compiler.perfmap
sample java
until_ready in_group plain-java {stacks.JAVA} Work
sample plain-java
"""

SETTINGS = {
    "folders": (stacks.scripts, servers.node, programs.jvm_service, stacks.java_program),
    "cpus": 1,
    "memory_mib": 2048,
    "shift": 2,
}
BOOTS = [
    boot("5.10", SCRIPT, cgroup=1, **SETTINGS),
    boot("6.12", SCRIPT, "kprobe", **SETTINGS),
    boot("6.18", SCRIPT, **SETTINGS),
    boot("7.3", SCRIPT, **SETTINGS),
]


@on(BOOTS)
def test_node_is_named_from_the_map_in_its_own_namespaces(guest):
    assert guest.text("node.files").split().count("perf-1.map") == 1
    found = profile(guest, "node", "node")
    # The compiler may put countPrimes inside its caller.
    assert share(found, "countPrimes /etc/stacks/work.js") + share(found, "handleOrder") > 0.8
    assert share_calling(folded(guest, "node", "node"), "processImmediate", "handleOrder") > 0.8
    assert found["unnamed_share"] < 0.1


@on(BOOTS)
def test_java_is_named_from_the_map_in_its_own_namespaces(guest):
    found = profile(guest, "java", "java")
    assert share(found, "int Work.countPrimes(int)") + share(found, "Work.handleOrder()") > 0.8
    assert share_calling(folded(guest, "java", "java"), "JavaMain", "Work.") > 0.8
    assert found["truncated_share"] < 0.1 and found["unnamed_share"] < 0.1


@on(BOOTS)
def test_without_a_map_the_notes_name_the_flags_that_were_used_above(guest):
    node, java = (profile(guest, name, name) for name in ("plain-node", "plain-java"))
    assert node["unnamed_share"] > 0.8 and java["unnamed_share"] > 0.8
    assert NODE_FLAGS in " ".join(node["notes"])
    assert "jcmd PID Compiler.perfmap" in " ".join(java["notes"])
    assert "-XX:+PreserveFramePointer" in " ".join(java["notes"])
