"""The programs, their loads, and the settings under which each load runs."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from guest import programs, servers

SECONDS = 45
SEEDS = (1, 2, 3)


@dataclass(frozen=True)
class Setting:
    millicores: int | None
    period_ms: int = 100
    burst_ms: int = 0
    threads: int | None = None  # None is the scenario's own number.

    def __str__(self) -> str:
        parts = [f"{self.millicores}m" if self.millicores else "no limit"]
        parts += [f"period {self.period_ms} ms"] if self.period_ms != 100 else []
        parts += [f"burst {self.burst_ms} ms"] if self.burst_ms else []
        parts += [f"threads {self.threads}"] if self.threads else []
        return ", ".join(parts)


@dataclass(frozen=True)
class Scenario:
    name: str
    kernel: str
    folders: tuple[Callable[[], Path], ...]
    program: str  # a function of vmtests/programs/root/etc/programs/functions.sh
    threads: int | None
    # These are load_client's arguments. Without them, the time until `program` returns is measured.
    load: str
    base: Setting  # This limit hurts the program.
    others: tuple[Setting, ...]
    warm_up_s: int = 3
    held_out: bool = False  # The model was written without these runs.

    @property
    def is_parallel(self) -> bool:
        return self.kernel == PARALLEL

    @property
    def settings(self) -> list[Setting]:
        return [self.base, *self.others]

    @property
    def changes(self) -> list[tuple[Setting, Setting]]:
        """Returns the change from the base to each other setting, and back."""
        return [pair for one in self.others for pair in ((self.base, one), (one, self.base))]


# A program that uses several CPUs at once needs busy_cpus. From Linux 6.6, the scheduler lets that
# run for a whole tick after each stall, so these programs get an older kernel.
PARALLEL = "6.1"

DEBIAN = (servers.debian_programs,)
GO = (programs.go_service,)
JVM = (programs.jvm_service,)
NODE = (servers.node,)


def _mix(template: str, small: int, large: int) -> str:
    """Returns requests to choose from, of which one in five is large."""
    return " ".join(f"'{template.format(size)}'" for size in (small, small, small, small, large))


GO_MIX = _mix("/order?items={}", 25, 100)
REDIS_MIX = _mix("SORT list{} STORE sorted", 100, 400)
NGINX_MIX = _mix("/{}", 1500, 7000)
JVM_MIX = _mix("/order?items={}", 220, 880)
NODE_MIX = _mix("/order?items={}", 50, 200)

SCENARIOS = [
    Scenario("go-open", PARALLEL, GO, "start_go", 4, f"--rate 39 --batch 3 {GO_MIX}",
             Setting(600), (Setting(900), Setting(1400), Setting(600, burst_ms=60),
                            Setting(600, threads=2))),
    Scenario("go-closed", PARALLEL, GO, "start_go", None, f"--clients 8 --think-ms 100 {GO_MIX}",
             Setting(600), (Setting(300), Setting(1000))),
    Scenario("redis-open", "7.3", DEBIAN, "start_redis", None, f"--rate 120 --batch 6 {REDIS_MIX}",
             Setting(400), (Setting(600), Setting(400, period_ms=20), Setting(400, burst_ms=40))),
    Scenario("redis-closed", "6.12", DEBIAN, "start_redis", None, f"--clients 20 {REDIS_MIX}",
             Setting(500), (Setting(250), Setting(700))),
    Scenario("jvm-start", PARALLEL, JVM, "start_jvm", None, "",
             Setting(500), (Setting(250), Setting(900), Setting(1300))),
    Scenario("nginx-open", PARALLEL, DEBIAN, "start_nginx", 2, f"--rate 46 --batch 2 {NGINX_MIX}",
             Setting(450), (Setting(700), Setting(450, threads=1), Setting(450, period_ms=20)),
             held_out=True),
    Scenario("nginx-closed", "6.18", DEBIAN, "start_nginx", 1, f"--clients 6 {NGINX_MIX}",
             Setting(600), (Setting(200), Setting(800)), held_out=True),
    Scenario("jvm-open", PARALLEL, JVM, "start_jvm_service", None,
             f"--rate 32 --batch 4 {JVM_MIX}",
             Setting(600), (Setting(1000), Setting(600, burst_ms=60)), warm_up_s=60,
             held_out=True),
    Scenario("jvm-closed", PARALLEL, JVM, "start_jvm_service", None,
             f"--clients 8 --think-ms 50 {JVM_MIX}",
             Setting(600), (Setting(300), Setting(900)), warm_up_s=60, held_out=True),
    Scenario("node-open", "6.18", NODE, "start_node", None, f"--rate 22 --batch 2 {NODE_MIX}",
             Setting(400), (Setting(650), Setting(400, burst_ms=40)), warm_up_s=20, held_out=True),
    Scenario("node-closed", "7.3", NODE, "start_node", None,
             f"--clients 4 --think-ms 40 {NODE_MIX}",
             Setting(400), (Setting(200), Setting(600)), warm_up_s=20, held_out=True),
    Scenario("pigz", PARALLEL, (programs.pigz,), "compress", 4, "",
             Setting(1000), (Setting(500), Setting(3000), Setting(1000, threads=2)), held_out=True),
]
