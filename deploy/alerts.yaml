# These go by time frozen. The share of periods throttled is 100% for a group that loses a
# millisecond in each, and near 0% for one that freezes on every request that matters.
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
          description: "For why, run throttlescope report on its trace in the flight recorder's folder on {{ $labels.instance }}."

      - alert: CpuLimitLongStops
        expr: |
          increase(throttlescope_stop_duration_seconds_count{overflow=""}[10m])
            - ignoring (le) increase(throttlescope_stop_duration_seconds_bucket{le="0.05"}[10m]) > 10
          unless rate(throttlescope_frozen_seconds_total[5m]) > 0.05
        for: 15m
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.group }} froze for over 50 ms {{ $value | printf \"%.0f\" }} times in 10 minutes"
          description: "That is little of its time, but it shows in tail latency."

      - alert: ThrottlescopeIncomplete
        expr: increase(throttlescope_lost_total[10m]) > 0
        for: 30m
        labels:
          severity: info
        annotations:
          summary: "The tracer on {{ $labels.instance }} keeps losing {{ $labels.what }}, so its figures are low"

      - alert: ThrottlescopeTooManyGroups
        expr: rate(throttlescope_cfs_periods_total{overflow="true"}[5m]) > 0
        for: 30m
        labels:
          severity: info
        annotations:
          summary: "Some groups on {{ $labels.instance }} have no series, and so no alerts; raise --max-groups"

      - alert: ThrottlescopeCannotWriteTraces
        expr: increase(throttlescope_flight_traces_total{result="failed"}[1h]) > 0
        labels:
          severity: info
        annotations:
          summary: "The flight recorder on {{ $labels.instance }} could not write a trace; its log says why"
