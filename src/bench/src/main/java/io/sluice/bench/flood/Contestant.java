package io.sluice.bench.flood;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Locale;

/** A way to share a database between short queries and reports. */
enum Contestant {
  SMALL_POOL("One pool of 10"),
  BIG_POOL("One pool of 40, enough for everyone"),
  TWO_POOLS("Two pools, a small one for reports"),
  BULKHEAD("Bulkhead around all reports"),
  BULKHEAD_LONG("Bulkhead around long reports only"),
  RULE_URL("Sluice rule, by URL in the pool of 40"),
  RULE("Sluice rule, over the pool of 10"),
  AUTOPILOT_URL_SMALL("Sluice autopilot, by URL in the pool of 10"),
  AUTOPILOT_URL("Sluice autopilot, by URL in the pool of 40"),
  AUTOPILOT("Sluice autopilot, over the pool of 10"),
  AUTOPILOT_DEGREE("The same, with an automatic degree of parallelism");

  private static final int EVERYONE = Plan.FLOOD_CLIENTS + Plan.SHORT_CLIENTS;

  final String title;

  Contestant(String title) {
    this.title = title;
  }

  boolean learns() {
    return name().startsWith("AUTOPILOT");
  }

  boolean isSluice() {
    return learns() || this == RULE || this == RULE_URL;
  }

  /** Wherever reports have a limit that is set by hand, it is one for each CPU. */
  Access.Runner open(Access access, int cpus) throws SQLException, IOException {
    String rule =
        "queue.reports.active_statements = %s\nrule.r.sql_like = %%group by%%\nrule.r.queue = reports"
            .formatted(cpus);
    String autopilot = "autopilot = on\ndatabase.cpus = " + cpus;
    return switch (this) {
      case SMALL_POOL -> access.pool(Plan.SMALL_POOL);
      case BIG_POOL -> access.pool(EVERYONE);
      case TWO_POOLS ->
          access
              .pool(Math.max(2, Plan.SMALL_POOL - cpus))
              .from(Query.Size.MEDIUM, access.pool(cpus));
      case BULKHEAD -> access.pool(Plan.SMALL_POOL).behindBulkhead(Query.Size.MEDIUM, cpus);
      case BULKHEAD_LONG -> access.pool(Plan.SMALL_POOL).behindBulkhead(Query.Size.LONG, cpus);
      case RULE_URL -> access.sluiceByUrl(EVERYONE, rule);
      case RULE -> access.sluiceOverPool(Plan.SMALL_POOL, rule);
      case AUTOPILOT_URL_SMALL -> access.sluiceByUrl(Plan.SMALL_POOL, autopilot);
      case AUTOPILOT_URL -> access.sluiceByUrl(EVERYONE, autopilot);
      case AUTOPILOT -> access.sluiceOverPool(Plan.SMALL_POOL, autopilot);
      case AUTOPILOT_DEGREE ->
          access.sluiceOverPool(Plan.SMALL_POOL, autopilot + "\nparallel_pipeline_task_num = auto");
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
