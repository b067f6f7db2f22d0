package io.sluice.demo;

import java.time.Duration;

/** The size of a run. Both halves of the demo follow the same plan. */
record Plan(int cpus, int rows, Duration warmUp, Duration length) {
  static final String SETTINGS = "autopilot = on\n";
  static final int SHORT_CLIENTS = 8;
  static final int SHORT_PER_SECOND = 100;

  /** Keeps the pool under PostgreSQL's default of 100 connections. */
  private static final int MAX_REPORT_CLIENTS = 80;

  static Plan forCpus(int cpus) {
    return new Plan(cpus, 100_000, Duration.ofSeconds(3), Duration.ofSeconds(8));
  }

  int reportClients() {
    return Math.min(16 * cpus, MAX_REPORT_CLIENTS);
  }

  int poolSize() {
    return reportClients() + SHORT_CLIENTS;
  }
}
