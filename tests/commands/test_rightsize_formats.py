"""The page and the patches of `rightsize`, for names that a container can choose."""

import json
import subprocess

import pytest
import yaml
from fleet.containers import HOUR, START, Container, Load, load_hours
from fleet.server import running
from product import json_lines, throttlescope
from screens import browser
from selenium.webdriver.common.by import By

ODD = "=1+1\n<img src=x onerror=alert(1)>$(touch hit)\x1b[2J'"
# These are the limits and the peaks, in cores. As text, 10000m would sort before 900m.
HURT = {"a": (0.9, 2), "b": (10, 20), "c": (2, 3), ODD: (0.5, 1)}
OBJECTS = {
    "kind": "List",
    "items": [
        {
            "kind": "DaemonSet",
            "metadata": {"namespace": "shop", "name": "a"},
            "spec": {
                "template": {
                    "spec": {
                        "containers": [{"name": "app", "resources": {"requests": {"cpu": "250m"}}}],
                    }
                }
            },
        },
        {
            "kind": "Deployment",
            "metadata": {"namespace": "shop", "name": "b"},
            "spec": {
                "template": {
                    "spec": {
                        "containers": [{"name": "other"}],
                    }
                }
            },
        },
    ],
}


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    settings = {"min_request_cores": "0.231", "max_request_cores": "0.256"}
    pods = [
        Container(f"shop/{name}-x2k9q/app", name, lambda hour, peak=peak: Load(0.22, peak),
                  lambda hour, limit=limit: limit, settings=settings)
        for name, (limit, peak) in HURT.items()
    ]
    with running(tmp_path_factory.mktemp("prometheus")) as server:
        load_hours(server, pods, range(2))
        yield "rightsize", "--prometheus", server.url, f"--to={START + 2 * HOUR}", "--window=2h"


def test_the_page_sorts_by_number_and_filters_by_name(command, tmp_path):
    page = tmp_path / "sizes.html"
    throttlescope(*command, "-o", page)
    with browser() as driver:
        driver.get(page.as_uri())

        def limits():
            rows = driver.find_elements(By.CSS_SELECTOR, "tbody tr:first-child")
            return [
                row.find_elements(By.TAG_NAME, "td")[5].text for row in rows if row.is_displayed()
            ]

        heading = driver.find_element(By.XPATH, "//button[text()='Limit']")
        heading.click()
        assert limits() == ["10000m", "2000m", "900m", "500m"]
        heading.click()
        assert limits() == ["500m", "900m", "2000m", "10000m"]
        driver.find_element(By.TAG_NAME, "input").send_keys("<IMG src")
        assert limits() == ["500m"]
        driver.find_element(By.TAG_NAME, "input").send_keys("?")
        assert driver.find_element(By.ID, "matches").text.startswith('No container has "<IMG src?"')
        assert driver.find_elements(By.TAG_NAME, "img") == [] and driver.get_log("browser") == []


def test_a_name_stays_text_in_every_format(command, tmp_path):
    outputs = {
        name: throttlescope(*command, "--format", name).stdout
        for name in ("text", "json", "csv", "html", "kubectl", "kustomize")
    }
    assert not any("\x1b" in text or "\n<img" in text for text in outputs.values())
    assert ",'=1+1" in outputs["csv"]
    assert yaml.safe_load(outputs["kustomize"])["patches"] == []
    subprocess.run(["sh", "-c", outputs["kubectl"]], cwd=tmp_path, check=True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_of_workloads_gives_the_kind_and_the_exact_request(command, tmp_path, encoding):
    (tmp_path / "objects").write_text(json.dumps(OBJECTS, indent=1), encoding, newline="\r\n")
    option = f"--workloads={tmp_path}/objects"
    today = {one["name"]: one["today"] for one in json_lines(*command, option)}
    assert today["shop/a/app"]["request_range_millicores"] == [250, 250]
    assert today["shop/c/app"]["request_range_millicores"] == [231, 256]
    text = throttlescope(*command, option, "--format=kubectl").stdout
    [line] = [line for line in text.splitlines() if line.startswith("kubectl")]
    assert line.startswith("kubectl -n shop set resources daemonset/a -c app --limits cpu=")
    assert "the pod template does not have this container" in text
