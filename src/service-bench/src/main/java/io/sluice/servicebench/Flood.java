package io.sluice.servicebench;

import java.util.Locale;

/** What the flood's clients ask for, and what its work is counted in. */
enum Flood {
  STREAM("streamed exports to slow readers", "GET", "/exports/cursor", "rows"),
  KEYSET("keyset exports in a transaction", "GET", "/exports/keyset", "rows"),
  COPY("COPY exports", "GET", "/exports/copy", "rows"),
  PAGED("paged reports after a lookup", "GET", "/reports/signed", "pages"),
  N_PLUS_ONE("N+1 in a transaction", "GET", "/items", "queries"),
  BATCH("a batch that works between its statements", "POST", "/reminders", "updates"),
  SET_LOCAL("SET LOCAL and then a report", "GET", "/reports/tuned", "pages"),
  TENANT("one noisy tenant", "GET", Service.LOOKUP, "requests");

  final String description;
  final String method;
  final String path;
  final String unit;

  Flood(String description, String method, String path, String unit) {
    this.description = description;
    this.method = method;
    this.path = path;
    this.unit = unit;
  }

  /** Other floods come from as many tenants as clients, so that no tenant's limit stops them. */
  int tenant(int client) {
    return this == TENANT ? Data.HUGE_TENANT : Data.largeTenant(client);
  }

  /** How fast a client reads. The higher rate is that of a link of 100 Mbit/s. */
  int bytesPerSecond() {
    return this == STREAM ? 4_000_000 : 12_500_000;
  }

  /** Whether the flood lands in the main pool of the two. */
  boolean defeatsTheSplit() {
    return this == PAGED || this == TENANT;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
