# Prometheus alerts on Sluice's Micrometer meters. The thresholds are a start: fit them to your service.
groups:
  - name: sluice
    rules:
      - alert: SluicePoolExhausted
        expr: |
          min_over_time(sluice_limit_used{limit="pooled connections"}[2m])
            >= sluice_limit_capacity{limit="pooled connections"}
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} has had no free connection for two minutes"
          description: The console, or SHOW QUEUE CONNECTIONS, tells who holds them.

      # Other queues are there to make their work wait. Change the name if you set default_queue.
      - alert: SluiceInteractiveWorkWaits
        expr: sluice_wait_oldest_seconds{queue="pg_default"} > 5
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "Work in the default queue of {{ $labels.instance }} has waited {{ $value | humanizeDuration }}"
          description: The console tells who waits, for what, and who has it.

      - alert: SluiceRefusesWork
        expr: sum by (instance, queue, reason) (rate(sluice_refused_total{reason!="cancelled"}[5m])) > 0.1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Queue {{ $labels.queue }} of {{ $labels.instance }} refuses statements: {{ $labels.reason }}"
          description: SHOW QUEUE STATISTICS tells whose they are.

      - alert: SluiceConnectionHeldLong
        expr: sluice_connections_oldest_seconds > 900
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has held a connection for {{ $value | humanizeDuration }}"
          description: It may have leaked. SHOW QUEUE CONNECTIONS has its thread and its last statement.

      - alert: SluiceSettingsRefused
        expr: increase(sluice_reload_failed_total[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} refused an edit of its settings"
          description: The next restart will fail on that file. The log has the reason.

      - alert: SluiceClusterDegraded
        expr: sluice_cluster_degraded > 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} cannot use Redis, and keeps to its share of each limit"
          description: The log has the reason.
