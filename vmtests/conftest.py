"""A boot is slow, so many tests share each, and all are queued at the start."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from boots import Findings, not_tested
from guest.debian import Unavailable
from guest.runner import run
from verification.cli import examine


def wanted(session, fixture):
    items = (item for item in session.items if fixture in getattr(item, "fixturenames", ()))
    return dict.fromkeys(item.callspec.params[fixture] for item in items)


def findings_of(boot):
    return Findings(boot, run(boot.guest, boot.script))


@pytest.fixture(scope="session")
def running_boots(request):
    # A parallel guest gets two cores to race on, but often sleeps. A counted one cannot tell that
    # it was kept waiting, so those take whatever is left.
    cores = min(4, len(os.sched_getaffinity(0)))
    parallel = ThreadPoolExecutor(max(1, cores // 2))
    counted = ThreadPoolExecutor(cores, initializer=os.nice, initargs=(19,))
    running = {
        boot: (parallel if boot.guest.parallel else counted).submit(findings_of, boot)
        for boot in wanted(request.session, "guest")
    }
    for kernel in wanted(request.session, "examined"):
        running[kernel] = counted.submit(examine, kernel)
    yield running
    for boot in running.values():
        boot.cancel()
    for pool in (parallel, counted):
        pool.shutdown()


def result_of(boot, kernel):
    try:
        return boot.result()
    except Unavailable as error:
        not_tested(kernel, error)


@pytest.fixture
def guest(request, running_boots):
    findings = result_of(running_boots[request.param], request.param.guest.kernel)
    assert findings.result.status == 0, f"the script failed:\n{findings.result.output}"
    return findings


@pytest.fixture
def examined(request, running_boots):
    """What vmtests/verify gathers from the kernel that is its parameter."""
    return result_of(running_boots[request.param], request.param)
