# This file gives the alerts to the Prometheus Operator.
# scripts/manifests generates this file from the Helm chart.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: throttlescope
  labels:
    app.kubernetes.io/name: throttlescope
spec:
  # These alerts use the time frozen, and not the share of periods throttled. That share is 100% for a
  # group that loses one millisecond in each period. It can be near 0% for a group that freezes during
  # every important request.
  groups:
    - name: throttlescope
      rules:
        - alert: CpuLimitFreezes
          expr: rate(throttlescope_frozen_seconds_total{overflow=""}[5m]) > 0.05
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: "{{ $labels.group }} is frozen by its CPU limit for {{ $value | humanizePercentage }} of the time"
            description: "The CPU limit lets no thread of the group run during that time. To find the cause, run 'throttlescope report' on the group's trace, which is in the flight recorder's folder on {{ $labels.instance }}."
        - alert: CpuLimitLongStops
          expr: |
            increase(throttlescope_stop_duration_seconds_count{overflow=""}[10m])
              - ignoring (le) increase(throttlescope_stop_duration_seconds_bucket{le="0.05"}[10m]) > 10
            unless rate(throttlescope_frozen_seconds_total[5m]) > 0.05
          for: 15m
          labels:
            severity: info
          annotations:
            summary: "{{ $labels.group }} had {{ $value | printf \"%.0f\" }} freezes longer than 50 ms in 10 minutes"
            description: "The CPU limit freezes the group for only a small share of the time, but freezes this long increase its tail latency."
        - alert: ThrottlescopeIncomplete
          expr: increase(throttlescope_lost_total[10m]) > 0
          for: 30m
          labels:
            severity: info
          annotations:
            summary: "The tracer on {{ $labels.instance }} keeps losing {{ $labels.what }}, so its figures are too low"
        - alert: ThrottlescopeCannotSeeStalls
          expr: throttlescope_caveats{effect="stalls_hidden"} > 0
          for: 15m
          labels:
            severity: info
          annotations:
            summary: "{{ $labels.instance }} runs a sched_ext scheduler, so its stalls cannot be seen and have no alerts"
        - alert: ThrottlescopeTooManyGroups
          expr: rate(throttlescope_cfs_periods_total{overflow="true"}[5m]) > 0
          for: 30m
          labels:
            severity: info
          annotations:
            summary: "Some groups on {{ $labels.instance }} have no series of their own, so they have no alerts. Raise --max-groups."
        - alert: ThrottlescopeCannotWriteTraces
          expr: increase(throttlescope_flight_traces_total{result="failed"}[1h]) > 0
          labels:
            severity: info
          annotations:
            summary: "The flight recorder on {{ $labels.instance }} could not write a trace. The tracer's log gives the reason."
