# For promtool: each alert is silent at first, and fires once its cause has lasted.
rule_files: [../../../../../../../examples/monitoring/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'sluice_limit_used{instance="a", limit="pooled connections"}', values: 3x4 10x15}
      - {series: 'sluice_limit_capacity{instance="a", limit="pooled connections"}', values: 10x20}
      - {series: 'sluice_wait_oldest_seconds{instance="a", queue="pg_default"}', values: 0x4 30x15}
      - {series: 'sluice_refused_total{instance="a", queue="q", reason="full"}', values: 0x4 60+60x15}
      - {series: 'sluice_connections_oldest_seconds{instance="a", queue="q"}', values: 0+90x20}
      - {series: 'sluice_reload_failed_total{instance="a"}', values: 0x4 1x15}
      - {series: 'sluice_cluster_degraded{instance="a"}', values: 0x4 1x15}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 4m, exp_samples: []}
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 15m
        exp_samples: [{labels: '{}', value: 6}]
