# promtool test rules deploy/alerts_test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a tenth of the time frozen fires once, and a millisecond of every period does not
    interval: 1m
    input_series:
      - { series: 'throttlescope_frozen_seconds_total{group="api",instance="a"}', values: 0+6x60 }
      - { series: 'throttlescope_stop_duration_seconds_count{group="api",instance="a"}', values: 0+75x60 }
      - { series: 'throttlescope_stop_duration_seconds_bucket{group="api",instance="a",le="0.05"}', values: 0+0x60 }
      - { series: 'throttlescope_frozen_seconds_total{group="mild",instance="a"}', values: 0+0.6x60 }
      - { series: 'throttlescope_stop_duration_seconds_count{group="mild",instance="a"}', values: 0+600x60 }
      - { series: 'throttlescope_stop_duration_seconds_bucket{group="mild",instance="a",le="0.05"}', values: 0+600x60 }
      - { series: 'throttlescope_cfs_periods_total{group="mild",instance="a"}', values: 0+600x60 }
      - { series: 'throttlescope_cfs_throttled_periods_total{group="mild",instance="a"}', values: 0+600x60 }
    alert_rule_test:
      - { eval_time: 10m, alertname: CpuLimitFreezes }
      - { eval_time: 30m, alertname: CpuLimitLongStops }
      - eval_time: 30m
        alertname: CpuLimitFreezes
        exp_alerts:
          - exp_labels: { severity: warning, group: api, instance: a }
            exp_annotations:
              summary: api is frozen by its CPU limit for 10% of the time
              description: For why, run throttlescope report on its trace in the flight recorder's folder on a.

  - name: three stops of 80 ms a minute are rare and long
    interval: 1m
    input_series:
      - { series: 'throttlescope_frozen_seconds_total{group="api"}', values: 0+0.24x60 }
      - { series: 'throttlescope_stop_duration_seconds_count{group="api"}', values: 0+3x60 }
      - { series: 'throttlescope_stop_duration_seconds_bucket{group="api",le="0.05"}', values: 0+0x60 }
    alert_rule_test:
      - { eval_time: 30m, alertname: CpuLimitFreezes }
      - eval_time: 30m
        alertname: CpuLimitLongStops
        exp_alerts:
          - exp_labels: { severity: info, group: api }
            exp_annotations:
              summary: api froze for over 50 ms 30 times in 10 minutes
              description: That is little of its time, but it shows in tail latency.

  - name: losses that go on are told and a single one is not, but a single failed trace is
    interval: 1m
    input_series:
      - { series: 'throttlescope_lost_total{what="events",instance="a"}', values: 0+5x60 }
      - { series: 'throttlescope_lost_total{what="events",instance="b"}', values: 0 0 9+0x58 }
      - { series: 'throttlescope_flight_traces_total{result="failed",instance="a"}', values: 0 0 1+0x58 }
      - { series: 'throttlescope_flight_traces_total{result="written",instance="b"}', values: 0+1x60 }
    alert_rule_test:
      - eval_time: 40m
        alertname: ThrottlescopeIncomplete
        exp_alerts:
          - exp_labels: { severity: info, what: events, instance: a }
            exp_annotations:
              summary: The tracer on a keeps losing events, so its figures are low
      - eval_time: 40m
        alertname: ThrottlescopeCannotWriteTraces
        exp_alerts:
          - exp_labels: { severity: info, result: failed, instance: a }
            exp_annotations:
              summary: The flight recorder on a could not write a trace; its log says why

  - name: the sum over groups past the cap is not taken for one group
    interval: 1m
    input_series:
      - { series: 'throttlescope_frozen_seconds_total{overflow="true",instance="a"}', values: 0+90x60 }
      - { series: 'throttlescope_cfs_periods_total{overflow="true",instance="a"}', values: 0+900x60 }
    alert_rule_test:
      - { eval_time: 40m, alertname: CpuLimitFreezes }
      - eval_time: 40m
        alertname: ThrottlescopeTooManyGroups
        exp_alerts:
          - exp_labels: { severity: info, overflow: "true", instance: a }
            exp_annotations:
              summary: Some groups on a have no series, and so no alerts; raise --max-groups
