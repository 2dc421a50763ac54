"""Boots the guests for the tests. A boot is slow, so many tests share each one."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from boots import BootOutput, not_tested
from guest.debian import Unavailable
from guest.kernels import VERSION_NOTICES
from guest.runner import run
from verification.cli import measure_kernel

# This makes the assertions in loads.py show their values.
pytest.register_assert_rewrite("loads")

# On each test, this holds the name and the result of every boot that the test uses.
USED_BOOTS = pytest.StashKey[list]()
# On the session, this maps each failed boot to the sentence that says where its files are.
KEPT = pytest.StashKey[dict]()
WALL_TIMES = pytest.StashKey[dict]()
LEFT_OUT = pytest.StashKey[list]()


def pytest_addoption(parser):
    parser.addoption(
        "--built-kernels",
        action="store_true",
        help="also boot the kernels that must be compiled first, in about ten minutes each",
    )


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    # A skipped test would still have its boot queued, and so its kernel built.
    if not config.getoption("--built-kernels", False):
        config.stash[LEFT_OUT] = [item for item in items if item.get_closest_marker("built_kernel")]
        config.hook.pytest_deselected(items=config.stash[LEFT_OUT])
        items[:] = [item for item in items if not item.get_closest_marker("built_kernel")]


def requested(session, fixture):
    """Returns the parameters of a fixture in the tests that were selected."""
    items = (item for item in session.items if fixture in getattr(item, "fixturenames", ()))
    return dict.fromkeys(item.callspec.params[fixture] for item in items)


@pytest.fixture(scope="session")
def running_boots(request):
    """Queues all the boots at the start of the session."""
    # A parallel guest needs two cores for its races, but it often sleeps. Waiting for the host does
    # not affect an icount guest, so those run at the lowest priority and use the time that is left.
    cores = min(4, len(os.sched_getaffinity(0)))
    parallel = ThreadPoolExecutor(max(1, cores // 2))
    icount = ThreadPoolExecutor(cores, initializer=os.nice, initargs=(19,))
    running = {
        boot: (parallel if boot.guest.parallel else icount).submit(run_boot, boot)
        for boot in requested(request.session, "guest")
    }
    for kernel in requested(request.session, "measured_kernel"):
        running[kernel] = icount.submit(measure_kernel, kernel)
    yield running
    for boot in running.values():
        boot.cancel()
    for pool in (parallel, icount):
        pool.shutdown()


def run_boot(boot):
    return BootOutput(boot, run(boot.guest, boot.script))


def wait_for(future, kernel):
    try:
        return future.result()
    except Unavailable as error:
        not_tested(kernel, error)


def record_use(request, name, result):
    name = f"{request.path.stem}-{name}"
    request.node.stash.setdefault(USED_BOOTS, []).append((name, result))
    request.config.stash.setdefault(WALL_TIMES, {}).setdefault(id(result), (result.wall_s, name))


@pytest.fixture
def guest(request, running_boots):
    output = wait_for(running_boots[request.param], request.param.guest.kernel)
    record_use(request, request.param.name, output.result)
    assert output.result.status == 0, f"the script failed:\n{output.result.output}"
    return output


@pytest.fixture
def measured_kernel(request, running_boots):
    """Returns what vmtests/verify measures on the kernel that is the fixture's parameter."""
    kernel = wait_for(running_boots[request.param], request.param)
    for result in kernel.results:
        record_use(request, request.param, result)
    return kernel


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    """Keeps the files of a failed test's guests, and names their folder in the failure."""
    report = (yield).get_result()
    if not report.failed:
        return
    kept = item.config.stash.setdefault(KEPT, {})
    for name, result in item.stash.get(USED_BOOTS, []):
        if id(result) not in kept:
            kept[id(result)] = result.keep(name)
        report.sections.append((name, kept[id(result)]))


def pytest_terminal_summary(terminalreporter, config):
    for notice in VERSION_NOTICES.values():
        terminalreporter.line(notice, yellow=True)
    if left_out := config.stash.get(LEFT_OUT, []):
        terminalreporter.line(f"{len(left_out)} tests run only with --built-kernels.", yellow=True)
    if times := sorted(config.stash.get(WALL_TIMES, {}).values(), reverse=True):
        terminalreporter.section(f"the slowest of {len(times)} boots", "-")
        for seconds, name in times[:10]:
            terminalreporter.line(f"{seconds:5.0f} s  {name}")
