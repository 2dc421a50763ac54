# Run these tests with: promtool test rules deploy/alerts_test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a group frozen for 10% of the time fires one alert, and 1 ms in each period fires none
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
              description: The CPU limit lets no thread of the group run during that time. To find the cause, run 'throttlescope report' on the group's trace, which is in the flight recorder's folder on a.

  - name: three freezes of 80 ms a minute fire only the alert for long freezes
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
              summary: api had 30 freezes longer than 50 ms in 10 minutes
              description: The CPU limit freezes the group for only a small share of the time, but freezes this long increase its tail latency.

  - name: repeated losses fire an alert and one loss does not, but one failed trace does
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
              summary: The tracer on a keeps losing events, so its figures are too low
      - eval_time: 40m
        alertname: ThrottlescopeCannotWriteTraces
        exp_alerts:
          - exp_labels: { severity: info, result: failed, instance: a }
            exp_annotations:
              summary: The flight recorder on a could not write a trace. The tracer's log gives the reason.

  - name: the shared series of the groups above --max-groups is not treated as one group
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
              summary: Some groups on a have no series of their own, so they have no alerts. Raise --max-groups.

  - name: only a caveat that hides stalls gives an alert
    interval: 1m
    input_series:
      - { series: 'throttlescope_caveats{effect="stalls_hidden",instance="a"}', values: 1+0x60 }
      - { series: 'throttlescope_caveats{effect="stalls_hidden",instance="b"}', values: 0+0x60 }
      - { series: 'throttlescope_caveats{effect="less_exact",instance="b"}', values: 2+0x60 }
    alert_rule_test:
      - eval_time: 20m
        alertname: ThrottlescopeCannotSeeStalls
        exp_alerts:
          - exp_labels: { severity: info, effect: stalls_hidden, instance: a }
            exp_annotations:
              summary: a runs a sched_ext scheduler, so its stalls cannot be seen and have no alerts
