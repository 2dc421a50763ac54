"""Writes the same requests in each format of request log, for the tests and the benchmark.

A request is a start and a latency, both in nanoseconds. Each writer yields pieces of text.
"""

import itertools
import json
import time
from collections.abc import Callable, Iterable, Iterator

Request = tuple[int, int]
Writer = Callable[[Iterable[Request]], Iterator[str]]

PATH = "/api/cart?session=secret"
ADDRESS = "192.0.2.7"
AGENT = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"
REQUEST_ID = "5f0c1d2e-3a4b-4c5d-8e6f-708192a3b4c5"
TRACE_ID = "5f0c1d2e3a4b4c5d8e6f708192a3b4c5"


def decimal(ns: int, unit: int, decimals: int) -> str:
    return f"{ns // unit}.{ns % unit * 10**decimals // unit:0{decimals}}"


def rfc3339(ns: int, decimals: int = 9) -> str:
    whole = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(ns // 10**9))
    return f"{whole}{decimal(ns % 10**9, 10**9, decimals)[1:]}Z"


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def batches(requests: Iterable[Request], size: int) -> Iterator[list[Request]]:
    rest = iter(requests)
    while batch := list(itertools.islice(rest, size)):
        yield batch


def plain(requests: Iterable[Request]) -> Iterator[str]:
    yield "start_unix_ms,latency_ms\n"
    for start, latency in requests:
        yield f"{decimal(start, 10**6, 3)},{decimal(latency, 10**6, 3)}\n"


def nginx(requests: Iterable[Request]) -> Iterator[str]:
    for start, latency in requests:
        yield (
            f'{ADDRESS} - - [01/Mar/2026:12:04:10 +0000] "GET {PATH} HTTP/1.1" 200 612 "-" '
            f'"{AGENT}" msec={decimal(start + latency, 10**9, 3)} rt={decimal(latency, 10**9, 3)}\n'
        )


def nginx_json(requests: Iterable[Request]) -> Iterator[str]:
    for start, latency in requests:
        yield (
            f'{{"msec":"{decimal(start + latency, 10**9, 3)}","remote_addr":"{ADDRESS}",'
            f'"request":"GET {PATH} HTTP/1.1","status":200,"http_user_agent":"{AGENT}",'
            f'"request_time":{decimal(latency, 10**9, 3)}}}\n'
        )


def envoy(requests: Iterable[Request]) -> Iterator[str]:
    for start, latency in requests:
        yield (
            f'[{rfc3339(start, 3)}] "GET {PATH} HTTP/1.1" 200 - 0 612 {latency // 10**6} 1 '
            f'"{ADDRESS}" "{AGENT}" "{REQUEST_ID}" "cart:8080" "192.0.2.9:8080"\n'
        )


def istio(requests: Iterable[Request]) -> Iterator[str]:
    for start, latency in requests:
        yield (
            f'[{rfc3339(start, 3)}] "GET {PATH} HTTP/1.1" 200 - via_upstream - "-" 0 612 '
            f'{latency // 10**6} 1 "-" "{AGENT}" "{REQUEST_ID}" "cart:8080" "192.0.2.9:8080" '
            f"inbound|8080|| 127.0.0.6:41854 192.0.2.9:8080 {ADDRESS}:37652 - default\n"
        )


def istio_json(requests: Iterable[Request]) -> Iterator[str]:
    rest = compact(
        {
            "authority": "cart:8080",
            "bytes_received": 0,
            "bytes_sent": 612,
            "connection_termination_details": None,
            "downstream_local_address": "192.0.2.9:8080",
            "downstream_remote_address": f"{ADDRESS}:37652",
            "method": "GET",
            "path": PATH,
            "protocol": "HTTP/1.1",
            "request_id": REQUEST_ID,
            "requested_server_name": None,
            "response_code": 200,
            "response_code_details": "via_upstream",
            "response_flags": "-",
            "route_name": "default",
            "upstream_cluster": "inbound|8080||",
            "upstream_host": "192.0.2.9:8080",
            "upstream_local_address": "127.0.0.6:41854",
            "upstream_service_time": "1",
            "upstream_transport_failure_reason": None,
            "user_agent": AGENT,
            "x_forwarded_for": None,
        }
    )[1:]
    for start, latency in requests:
        yield f'{{"duration":{latency // 10**6},"start_time":"{rfc3339(start, 3)}",{rest}\n'


def otlp(requests: Iterable[Request]) -> Iterator[str]:
    def attributes(values: dict[str, str]) -> str:
        return compact([{"key": key, "value": {"stringValue": one}} for key, one in values.items()])

    tags = attributes({"http.request.method": "GET", "url.path": PATH, "client.address": ADDRESS})
    for batch in batches(requests, 512):
        spans = ",".join(
            f'{{"traceId":"{TRACE_ID}","spanId":"{TRACE_ID[:16]}","name":"GET","kind":2,'
            f'"startTimeUnixNano":"{start}","endTimeUnixNano":"{start + latency}",'
            f'"attributes":{tags},"status":{{}}}}'
            for start, latency in batch
        )
        yield (
            f'{{"resourceSpans":[{{"resource":{{"attributes":'
            f'{attributes({"service.name": "cart"})}}},"scopeSpans":[{{"spans":[{spans}]}}]}}]}}\n'
        )


def jaeger(requests: Iterable[Request]) -> Iterator[str]:
    tags = compact(
        [
            {"key": key, "type": "string", "value": value}
            for key, value in {"span.kind": "server", "url.path": PATH}.items()
        ]
    )
    yield '{"data":['
    for index, (start, latency) in enumerate(requests):
        yield (
            f'{"," if index else ""}{{"traceID":"{TRACE_ID}","spans":[{{"traceID":"{TRACE_ID}",'
            f'"spanID":"{TRACE_ID[:16]}","operationName":"GET","references":[],'
            f'"startTime":{start // 1000},"duration":{latency // 1000},"tags":{tags},"logs":[],'
            f'"processID":"p1"}}],"processes":{{"p1":{{"serviceName":"cart","tags":[]}}}}}}'
        )
    yield '],"total":0,"errors":null}\n'


def zipkin(requests: Iterable[Request]) -> Iterator[str]:
    yield "["
    for index, (start, latency) in enumerate(requests):
        yield (
            f'{"," if index else ""}[{{"traceId":"{TRACE_ID}","id":"{TRACE_ID[:16]}",'
            f'"kind":"SERVER","name":"get","timestamp":{start // 1000},'
            f'"duration":{latency // 1000},"localEndpoint":{{"serviceName":"cart"}},'
            f'"remoteEndpoint":{{"ipv4":"{ADDRESS}"}},"tags":{{"http.path":"{PATH}"}}}}]'
        )
    yield "]\n"


def k6_json(requests: Iterable[Request]) -> Iterator[str]:
    tags = compact({"method": "GET", "status": "200", "url": f"http://cart{PATH}", "group": ""})
    for start, latency in requests:
        for metric, value in ("http_reqs", 1), ("http_req_duration", decimal(latency, 10**6, 6)):
            yield (
                f'{{"metric":"{metric}","type":"Point","data":{{"time":'
                f'"{rfc3339(start + latency)}","value":{value},"tags":{tags}}}}}\n'
            )


def k6_csv(requests: Iterable[Request]) -> Iterator[str]:
    yield "metric_name,timestamp,metric_value,check,error,method,name,proto,status,url\n"
    for start, latency in requests:
        for metric, value in ("http_reqs", 10**6), ("http_req_duration", latency):
            yield (
                f"{metric},{(start + latency) // 1000},{decimal(value, 10**6, 6)},,,GET,"
                f"http://cart{PATH},HTTP/1.1,200,http://cart{PATH}\n"
            )


def vegeta_json(requests: Iterable[Request]) -> Iterator[str]:
    for index, (start, latency) in enumerate(requests):
        yield (
            f'{{"attack":"","seq":{index},"code":200,"timestamp":"{rfc3339(start)}",'
            f'"latency":{latency},"bytes_out":0,"bytes_in":2,"error":"","body":"b2s=",'
            f'"method":"GET","url":"http://cart{PATH}","headers":{{"Content-Length":["2"]}}}}\n'
        )


def vegeta_csv(requests: Iterable[Request]) -> Iterator[str]:
    for index, (start, latency) in enumerate(requests):
        yield f"{start},200,{latency},0,2,,b2s=,,{index},GET,http://cart{PATH},\n"


WRITERS: dict[str, Writer] = {
    "plain.csv": plain,
    "nginx.log": nginx,
    "nginx.jsonl": nginx_json,
    "envoy.log": envoy,
    "istio.log": istio,
    "istio.jsonl": istio_json,
    "otlp.jsonl": otlp,
    "jaeger.json": jaeger,
    "zipkin.json": zipkin,
    "k6.jsonl": k6_json,
    "k6.csv": k6_csv,
    "vegeta.jsonl": vegeta_json,
    "vegeta.csv": vegeta_csv,
}
