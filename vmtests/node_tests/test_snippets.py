"""Runs each snippet of a report with the real Docker, Podman and systemd, and reads the cgroup."""

import json

import pytest
from boots import on
from real_node import node_boot

BURSTY = "--pattern even --threads 1 --work 120ms --every 700ms --duration 1h"
IMAGE = "-d --network none localhost/work:1"
# Each case has a key of `paste`, and a command that starts it. `full` wants more CPUs than the node
# has, and Docker refuses a limit above that number.
CASES = {
    "cpus": ("docker", f"docker run --name cpus --cpus 0.3 {IMAGE} {BURSTY}"),
    "quota": ("docker", f"docker run --name quota --cpu-quota 30000 {IMAGE} {BURSTY}"),
    "period": (
        "docker", f"docker run --name period --cpu-period 50000 --cpu-quota 15000 {IMAGE} {BURSTY}"
    ),
    "full": ("docker", f"docker run --name full --cpus 0.5 {IMAGE} --threads 3 --duration 1h"),
    "podman": ("docker", f"podman run --name podman --cpus 0.3 {IMAGE} {BURSTY}"),
    "unit.service": ("systemd", f"systemd-run --unit unit -p CPUQuota=30% workload {BURSTY}"),
    "mine.service": (
        "systemd",
        # Without lingering, the user's systemd stops soon after each command's login has ended.
        "loginctl enable-linger user\n"
        "systemctl set-environment XDG_RUNTIME_DIR=/run/user/1000\n"
        "systemctl start user@1000.service\n"
        # Without a weight, it removes cpu.max together with the limit.
        "systemd-run --user --machine user@.host --unit mine -p CPUQuota=30% -p CPUWeight=100 "
        f"/usr/local/bin/workload {BURSTY}",
    ),
}

# It prints a line for each snippet, with its exit status and the cgroup's files afterwards. Each
# choice is relative to the traced setting, so those that change the period come last.
APPLY = r"""
const fs = require("fs");
const [name, key] = process.argv.slice(2);
const group = JSON.parse(fs.readFileSync(`${name}.json`)).groups.find((one) => one.name === name);
// crun can set the same limit on two cgroups, and both must change.
const paths = [group, ...group.folded].map((one) => `/sys/fs/cgroup${one.path}`);
const read = (file) =>
    [...new Set(paths.map((path) => fs.readFileSync(`${path}/${file}`, "utf8").trim()))].join();
const order = ["allow_burst", "raise_limit", "remove_limit", "shorten_period"];
const choices = [group.recommendation, ...group.recommendation.alternatives];
for (const choice of order.flatMap((action) => choices.filter((one) => one.action === action))) {
    const command = choice.paste[choice.action === "allow_burst" ? "cgroup" : key];
    if (command.startsWith("--")) continue;
    const done = require("child_process").spawnSync("sh", ["-c", command], { encoding: "utf8" });
    const after = { max: read("cpu.max"), burst: read("cpu.max.burst") };
    const result = { choice, command, status: done.status, error: done.stderr, after };
    console.log(JSON.stringify(result));
    for (const path of paths) fs.writeFileSync(`${path}/cpu.max.burst`, "0");
}
"""

SCRIPT = f"""
cat >/tmp/apply.js <<'END'
{APPLY}
END
make_image work workload '["/workload"]'
podman load --quiet -i /tmp/work.tar >/dev/null
systemctl start docker
docker load --quiet -i /tmp/work.tar >/dev/null
""" + "".join(
    f"""
{command} >/dev/null
await is_running 1 workload
sleep 2
throttlescope report --json --duration 4s >{name}.json
attempt {name} node /tmp/apply.js {name} {key}
busybox killall -9 workload
"""
    for name, (key, command) in CASES.items()
)


@on([node_boot("6.12", SCRIPT, "snippets")])
@pytest.mark.parametrize("name", CASES)
def test_each_snippet_is_accepted_and_gives_the_predicted_setting(guest, name):
    results = [json.loads(line) for line in guest.text(f"{name}.out").splitlines()]
    assert guest.status(name) == 0, guest.text(f"{name}.err")
    actions = {one["choice"]["action"] for one in results}
    assert actions >= ({"remove_limit"} if name == "full" else {"remove_limit", "raise_limit"})
    for one in results:
        choice = one["choice"]
        assert one["status"] == 0, (one["command"], one["error"])
        assert one["after"] == {
            "max": f"{choice['quota_us'] or 'max'} {choice['period_us']}",
            "burst": str(choice["burst_us"]),
        }, one["command"]
