"""How `rightsize` talks to a server. A proxy in front of a real Prometheus changes its answers."""

import base64
import contextlib
import http.client
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import pytest
from fleet.containers import HOUR, START, Container, Load, load_hours
from fleet.server import free_port, running
from product import KEPT, throttlescope

HOURS = 4
WINDOW = f"--to={START + HOURS * HOUR}", f"--window={HOURS}h", "--json"


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    pods = [
        Container(
            f"shop/{name}-0/app", name, lambda hour: Load(0.1, 1), lambda _, at=limit: at, 0.5
        )
        for name, limit in (("hurt", 0.5), ("spare", 4))
    ]
    with running(tmp_path_factory.mktemp("prometheus")) as server:
        load_hours(server, pods, range(HOURS))
        yield server.url.removeprefix("http://")


@pytest.fixture
def proxy(prometheus):
    """Starts a proxy. `change` gets the form and the real answer, and returns a status and a body.
    If it returns nothing, the proxy never answers."""
    ended = threading.Event()

    def start(change=lambda form, answer: (200, answer), certificate=None):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                server.seen.append((self.path, self.headers))
                with contextlib.closing(http.client.HTTPConnection(prometheus)) as real:
                    kind = {"Content-Type": self.headers["Content-Type"]}
                    real.request("POST", self.path[self.path.index("/api"):], body, kind)
                    result = change(dict(parse_qsl(body.decode())), json.load(real.getresponse()))
                if result is None:
                    return ended.wait()
                status, answer = result
                self.send_response(status)
                self.send_header("Location", "https://elsewhere.invalid/login?secret=1")
                self.end_headers()
                self.wfile.write(
                    (answer if isinstance(answer, str) else json.dumps(answer)).encode()
                )

        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        server.seen, server.address = [], f"localhost:{server.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        stack.callback(server.shutdown)
        return server

    with contextlib.ExitStack() as stack:
        yield start
        ended.set()


def rightsize(url, *more, **settings):
    return throttlescope("rightsize", "--prometheus", url, *WINDOW, *more, **settings)


def sections(done):
    return [json.loads(line)["section"] for line in done.stdout.splitlines()]


@pytest.mark.parametrize(
    "saved", [b"a.b-c", b"a.b-c\n", b"\xef\xbb\xbfa.b-c\r\n", b"Bearer a.b-c\n"]
)
def test_a_token_headers_and_a_prefix_reach_the_server(proxy, tmp_path, saved):
    server = proxy()
    (tmp_path / "token").write_bytes(saved)
    (tmp_path / "headers").write_bytes(b"\xef\xbb\xbfX-One: 1\r\n\r\nX-Two:b: c\r\n")
    done = rightsize(
        f"{server.address}/prometheus/", f"--token-file={tmp_path}/token", "--header",
        "X-Scope-OrgID: a|b", f"--header=@{tmp_path}/headers",
    )
    assert sections(done) == ["hurt", "give_back"]
    for path, headers in server.seen:
        assert path in ("/prometheus/api/v1/query", "/prometheus/api/v1/query_range")
        sent = [
            headers[name] for name in ("Authorization", "X-Scope-OrgID", "X-One", "X-Two", "Host")
        ]
        assert sent == ["Bearer a.b-c", "a|b", "1", "b: c", server.address]


@pytest.mark.parametrize("end", ["", "/", "/graph?g0.expr=up", "/api/v1/query", "/query"])
def test_a_url_can_be_copied_from_a_browser(prometheus, end):
    assert sections(rightsize(f" HTTP://{prometheus}{end}")) == ["hurt", "give_back"]


def test_a_password_in_the_url_is_sent_and_never_printed(proxy):
    server = proxy(lambda form, answer: (401, "no"))
    done = rightsize(f"http://me:se%40cret@{server.address}", status=1)
    assert server.seen[0][1]["Authorization"] == "Basic " + base64.b64encode(b"me:se@cret").decode()
    assert "401" in done.stderr and "--token-file" in done.stderr and "cret" not in done.stderr


def test_a_certificate_must_be_trusted_and_have_the_hosts_name(proxy, certificate):
    server = proxy(certificate=certificate)
    url = f"https://{server.address}"
    assert "not trusted: self-signed" in rightsize(url, status=1).stderr
    by_number = url.replace("localhost", "127.0.0.1")
    assert (
        "IP address mismatch" in rightsize(by_number, "--ca-file", certificate[0], status=1).stderr
    )
    assert "no certificate" in rightsize(url, "--ca-file", __file__, status=2).stderr
    assert server.seen == []
    assert sections(rightsize(url, "--ca-file", certificate[0])) == ["hurt", "give_back"]
    assert sections(rightsize(url, SSL_CERT_FILE=str(certificate[0]))) == ["hurt", "give_back"]


def test_the_wrong_scheme_or_port_is_named(proxy, prometheus, certificate):
    assert "may speak plain HTTP" in rightsize(f"https://{prometheus}", status=1).stderr
    assert "may need https://" in rightsize(proxy(certificate=certificate).address, status=1).stderr
    assert "nothing accepts connections" in rightsize(f"127.0.0.1:{free_port()}", status=1).stderr


@pytest.mark.parametrize("metric", ["shadow", "kube_"])
def test_a_partial_answer_lowers_nothing_and_fails(proxy, metric):
    def warn(form, answer):
        assert form["partial_response"] == "false"
        return 200, answer | {"warnings": ["a store is down\x1b[2J"] * (metric in form["query"])}

    done = rightsize(proxy(warn).address, status=1)
    assert sections(done) == ["hurt", "too_little_data"]
    assert r"a store is down\x1b[2J" in done.stderr


def test_a_remark_about_style_is_no_partial_answer(proxy):
    server = proxy(lambda form, answer: (200, answer | {"warnings": ["PromQL info: a name"]}))
    assert sections(rightsize(server.address)) == ["hurt", "give_back"]


@pytest.mark.parametrize("refusal", [
    (503, {"status": "error", "errorType": "timeout", "error": "query timed out in evaluation"}),
    (504, "<html>Gateway Time-out</html>"),
    (422, {"status": "error", "error": "the query exceeded the maximum number of chunks"}),
    None,
])
def test_a_query_that_takes_too_long_is_split(proxy, prometheus, refusal):
    def refuse(form, answer):
        is_long = int(form.get("end", 0)) - int(form.get("start", 0)) > HOUR
        return refusal if is_long and "shadow" in form["query"] else (200, answer)

    assert rightsize(proxy(refuse).address, "--timeout=2s").stdout == rightsize(prometheus).stdout


@pytest.mark.parametrize(
    "status, body, words",
    [
        (200, "<html>Sign in</html>", "not that of the Prometheus API"),
        (
            200,
            '{"status": "success", "data": {"result": [{"metric": {}, "values": [[1, "0',
            "not that of",
        ),
        (200, {"status": "success", "data": {}}, "has no result"),
        (200, {"status": "success", "data": {"result": [7]}}, "damaged series"),
        (200, "[" * 1_000_000, "not that of"),
        (302, "", "redirects to 'https://elsewhere.invalid/login'"),
        (404, "404 page not found", "/prometheus for Mimir"),
        (500, {"status": "error", "error": "the disk is broken"}, "the disk is broken"),
        (504, "", "--print-rules"),
    ],
    ids=range(9),
)
def test_a_failed_query_gives_no_advice(proxy, status, body, words):
    server = proxy(
        lambda form, answer: (status, body) if "shadow" in form["query"] else (200, answer)
    )
    done = rightsize(server.address, status=1)
    assert done.stdout == "" and words in done.stderr


def test_a_value_that_is_not_a_number_counts_as_missing(proxy):
    def spoil(form, answer):
        for series in answer["data"]["result"] if "shadow" in form["query"] else ():
            series["values"] = [[time, "NaN"] for time, _ in series["values"]]
        return 200, answer

    assert sections(rightsize(proxy(spoil).address)) == ["hurt", "too_little_data"]


def test_a_failure_leaves_the_output_file_as_it_was(tmp_path):
    (tmp_path / "old").write_text("kept")
    rightsize(f"127.0.0.1:{free_port()}", "-o", tmp_path / "old", status=1)
    assert (tmp_path / "old").read_text() == "kept"


@pytest.mark.parametrize("arguments, words", [
    ([], "needs traces, or the URL"),
    (["http://localhost:1"], "needs --prometheus before it"),
    (["--prometheus=ftp://localhost"], "not an HTTP or HTTPS URL"),
    (["--prometheus=localhost:1", KEPT / "classic.trace"], "not both"),
    (["--window=7d", KEPT / "classic.trace"], "--window needs --prometheus"),
    (["--prometheus=localhost:1", "--window=7"], "12h, 7d or 4w"),
    (["--prometheus=localhost:1", "--goal=1%"], "'stalled_share<1%'"),
    (["--prometheus=localhost:1", "--goal=stalled_share<1"], "for all of the time"),
    (["--prometheus=localhost:1", "--goal=stalled_share<0%"], "no limit can meet"),
    (["--prometheus=localhost:1", "--match=a=b,c=d"], "once for each"),
    (["--prometheus=localhost:1", "--window=500d"], "not between 10s and 400d"),
    (["--prometheus=localhost:1", "--from=1h"], "Use --window"),
    (["--prometheus=localhost:1", "--goal=delay.p99<10ms"], "Other goals need traces"),
    (["--prometheus=localhost:1", "--goal-for=stalled_share<1%"], "a name, a colon and a goal"),
    (["--prometheus=localhost:1", "--match=prod"], "not a label with a value"),
    (["--prometheus=localhost:1", "--header=secret"], "a name, a colon and a value"),
    (["--prometheus=localhost:1", "--header=A: b\r\nC: d"], "must be one line"),
    (["--prometheus=localhost:1", "--token-file=/missing"], "No such file"),
    (["--prometheus=localhost:1", "--token-file=/dev/zero"], "does not hold a token"),
    (["--prometheus=localhost:1", "--ca-file=a.pem"], "https://"),
])
def test_wrong_usage_is_refused_with_its_cause(arguments, words):
    assert words in throttlescope("rightsize", *arguments, status=2).stderr
