# These rules add up the metrics of `throttlescope serve --sizing` for each workload, so that
# `throttlescope rightsize` has far fewer samples to read. Each result covers one hour.
# `throttlescope rightsize --print-rules` generates this file.
groups:
  - name: throttlescope-sizing
    interval: 5m
    rules:
      # The time that was observed, summed over the replicas.
      - record: workload:throttlescope_observed_seconds:sum1h
        expr: |
          sum by (cluster, namespace, workload_id) (
            max by (cluster, namespace, workload_id, instance, group) (
              increase(throttlescope_period_demand_cores_count[1h]) > 0
            ) / 10
          )
      # The settings of one replica.
      - record: workload:throttlescope_sizing_info:last1h
        expr: |
          topk by (cluster, namespace, workload_id, limit_cores) (1,
            last_over_time(throttlescope_sizing_info[1h])
          )
      # The CPU time, summed over the replicas.
      - record: workload:throttlescope_cpu_seconds:sum1h
        expr: |
          sum by (cluster, namespace, workload_id) (
            max by (cluster, namespace, workload_id, instance, group) (
              increase(throttlescope_period_demand_cores_sum[1h])
            ) / 10
          )
      # The mean usage of the busiest replica.
      - record: workload:throttlescope_usage_cores:max1h
        expr: |
          max by (cluster, namespace, workload_id) (
            max by (cluster, namespace, workload_id, instance, group) (
              increase(throttlescope_period_demand_cores_sum[1h])
            ) / 10
            / on (cluster, namespace, workload_id, instance, group) group_left () (
              clamp_min(
                max by (cluster, namespace, workload_id, instance, group) (
                  increase(throttlescope_period_demand_cores_count[1h]) > 0
                ) / 10
                / on (cluster, namespace, workload_id) group_left () clamp_max(
                  max by (cluster, namespace, workload_id) (
                    max by (cluster, namespace, workload_id, instance, group) (
                      increase(throttlescope_period_demand_cores_count[1h]) > 0
                    ) / 10
                  ), 300
                ), 1
              )
              * on (cluster, namespace, workload_id) group_left () clamp_max(
                max by (cluster, namespace, workload_id) (
                  max by (cluster, namespace, workload_id, instance, group) (
                    increase(throttlescope_period_demand_cores_count[1h]) > 0
                  ) / 10
                ), 300
              )
            )
          )
      # The most work that arrived within 100 ms.
      - record: workload:throttlescope_peak_demand_cores:max1h
        expr: |
          max by (cluster, namespace, workload_id) (
            max_over_time(throttlescope_peak_demand_cores[1h])
          )
      # The share of the time in which the limit hid the demand.
      - record: workload:throttlescope_hidden_share:max1h
        expr: |
          max by (cluster, namespace, workload_id) (
            max by (cluster, namespace, workload_id, instance, group) (
              increase(throttlescope_hidden_demand_seconds_total[1h])
            )
            / on (cluster, namespace, workload_id, instance, group) group_left () (
              clamp_min(
                max by (cluster, namespace, workload_id, instance, group) (
                  increase(throttlescope_period_demand_cores_count[1h]) > 0
                ) / 10
                / on (cluster, namespace, workload_id) group_left () clamp_max(
                  max by (cluster, namespace, workload_id) (
                    max by (cluster, namespace, workload_id, instance, group) (
                      increase(throttlescope_period_demand_cores_count[1h]) > 0
                    ) / 10
                  ), 300
                ), 1
              )
              * on (cluster, namespace, workload_id) group_left () clamp_max(
                max by (cluster, namespace, workload_id) (
                  max by (cluster, namespace, workload_id, instance, group) (
                    increase(throttlescope_period_demand_cores_count[1h]) > 0
                  ) / 10
                ), 300
              )
            )
          )
      # The share of the time that the worst replica would have stalled under each limit.
      - record: workload:throttlescope_shadow_stalled_share:max1h
        expr: |
          max by (cluster, namespace, workload_id, limit_cores) (
            max by (cluster, namespace, workload_id, instance, group, limit_cores) (
              increase(throttlescope_shadow_stalled_seconds_total[1h])
            )
            / on (cluster, namespace, workload_id, instance, group) group_left () (
              clamp_min(
                max by (cluster, namespace, workload_id, instance, group) (
                  increase(throttlescope_period_demand_cores_count[1h]) > 0
                ) / 10
                / on (cluster, namespace, workload_id) group_left () clamp_max(
                  max by (cluster, namespace, workload_id) (
                    max by (cluster, namespace, workload_id, instance, group) (
                      increase(throttlescope_period_demand_cores_count[1h]) > 0
                    ) / 10
                  ), 300
                ), 1
              )
              * on (cluster, namespace, workload_id) group_left () clamp_max(
                max by (cluster, namespace, workload_id) (
                  max by (cluster, namespace, workload_id, instance, group) (
                    increase(throttlescope_period_demand_cores_count[1h]) > 0
                  ) / 10
                ), 300
              )
            )
          )
      # The share of the time that the worst replica stalled.
      - record: workload:throttlescope_stalled_share:max1h
        expr: |
          topk by (cluster, namespace, workload_id, limit_cores) (1,
            max by (cluster, namespace, workload_id, instance, group, limit_cores) (
              increase(throttlescope_sizing_stalled_seconds_total[1h])
            )
            / on (cluster, namespace, workload_id, instance, group) group_left () (
              clamp_min(
                max by (cluster, namespace, workload_id, instance, group) (
                  increase(throttlescope_period_demand_cores_count[1h]) > 0
                ) / 10
                / on (cluster, namespace, workload_id) group_left () clamp_max(
                  max by (cluster, namespace, workload_id) (
                    max by (cluster, namespace, workload_id, instance, group) (
                      increase(throttlescope_period_demand_cores_count[1h]) > 0
                    ) / 10
                  ), 300
                ), 1
              )
              * on (cluster, namespace, workload_id) group_left () clamp_max(
                max by (cluster, namespace, workload_id) (
                  max by (cluster, namespace, workload_id, instance, group) (
                    increase(throttlescope_period_demand_cores_count[1h]) > 0
                  ) / 10
                ), 300
              )
            )
          )
      # The same, without the replicas that were barely throttled.
      - record: workload:throttlescope_serious_stalled_share:max1h
        expr: |
          max by (cluster, namespace, workload_id, limit_cores) (
            max by (cluster, namespace, workload_id, instance, group, limit_cores) (
              increase(throttlescope_sizing_stalled_seconds_total[1h])
            )
            / on (cluster, namespace, workload_id, instance, group) group_left () (
              clamp_min(
                max by (cluster, namespace, workload_id, instance, group) (
                  increase(throttlescope_period_demand_cores_count[1h]) > 0
                ) / 10
                / on (cluster, namespace, workload_id) group_left () clamp_max(
                  max by (cluster, namespace, workload_id) (
                    max by (cluster, namespace, workload_id, instance, group) (
                      increase(throttlescope_period_demand_cores_count[1h]) > 0
                    ) / 10
                  ), 300
                ), 1
              )
              * on (cluster, namespace, workload_id) group_left () clamp_max(
                max by (cluster, namespace, workload_id) (
                  max by (cluster, namespace, workload_id, instance, group) (
                    increase(throttlescope_period_demand_cores_count[1h]) > 0
                  ) / 10
                ), 300
              )
            )
            unless on (cluster, instance, group) (
              increase(throttlescope_stall_duration_seconds_bucket{le="0.01"}[1h])
              >= ignoring (le) 0.99 * increase(throttlescope_stall_duration_seconds_count[1h])
              and ignoring (le) increase(throttlescope_stall_duration_seconds_sum[1h])
              < 0.005 * increase(throttlescope_cfs_periods_total[1h])
            )
            or 0 * max by (cluster, namespace, workload_id, instance, group, limit_cores) (
              increase(throttlescope_sizing_stalled_seconds_total[1h])
            )
          )
      # The CPU time of the longest start-up.
      - record: workload:throttlescope_startup_cpu_seconds:max1h
        expr: |
          max by (cluster, namespace, workload_id) (
            max_over_time(throttlescope_startup_cpu_seconds[1h])
          )
      # The CPUs that a start-up kept busy.
      - record: workload:throttlescope_startup_cores:max1h
        expr: |
          max by (cluster, namespace, workload_id) (
            max_over_time(throttlescope_startup_cores[1h])
          )
