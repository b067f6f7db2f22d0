package io.sluice.demo;

import java.time.Duration;

/** The size of a run. Both halves of the demo follow the same plan. */
record Plan(int cpus, int rows, Duration warmUp, Duration length) {
  static final int SHORT_CLIENTS = 8;
  static final int SHORT_PER_SECOND = 100;

  /** Keeps the pool under PostgreSQL's default of 100 connections. */
  private static final int MAX_REPORT_CLIENTS = 80;

  static Plan forCpus(int cpus) {
    return new Plan(cpus, 100_000, Duration.ofSeconds(2), Duration.ofSeconds(8));
  }

  int reportClients() {
    return Math.min(16 * cpus, MAX_REPORT_CLIENTS);
  }

  int poolSize() {
    return reportClients() + SHORT_CLIENTS;
  }

  /** One report for each CPU keeps the database as busy as any number would. */
  String settings() {
    return """
    queue.reports.active_statements = %s
    queue.reports.max_queued        = 100
    queue.reports.queue_timeout     = 1m
    rule.reports.sql_like           = %%group by%%
    rule.reports.queue              = reports
    """
        .formatted(cpus);
  }
}
