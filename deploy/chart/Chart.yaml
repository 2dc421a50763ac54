apiVersion: v2
name: throttlescope
description: Shows each stall that a CPU limit causes, as Prometheus metrics and as traces
type: application
version: 0.1.0
appVersion: "0.1.0"
keywords: [cpu, throttling, cgroups, ebpf, prometheus]
