"""A boot is slow, so many tests share each, and all are started at once, a core apiece."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from boots import Findings, not_tested
from guest.debian import Unavailable
from guest.runner import run


@pytest.fixture(scope="session")
def running_boots(request):
    wanted = [
        item.callspec.params["guest"]
        for item in request.session.items
        if "guest" in getattr(item, "fixturenames", ())
    ]
    pool = ThreadPoolExecutor(min(4, len(os.sched_getaffinity(0))))
    yield {
        boot: pool.submit(lambda one: Findings(one, run(one.guest, one.script)), boot)
        for boot in dict.fromkeys(wanted)
    }
    pool.shutdown(cancel_futures=True)


@pytest.fixture
def guest(request, running_boots):
    try:
        findings = running_boots[request.param].result()
    except Unavailable as error:
        not_tested(request.param.guest.kernel, error)
    assert findings.result.status == 0, f"the script failed:\n{findings.result.output}"
    return findings
