package io.sluice.bench.flood;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Locale;

/** A way to share a database between short queries and reports. */
enum Contestant {
  POOL("One pool of 10"),
  BIG_POOL("One pool of 40, enough for everyone"),
  TWO_POOLS("Two pools, a small one for reports"),
  BULKHEAD("Bulkhead around all reports"),
  BULKHEAD_LONG("Bulkhead around long reports only"),
  RULE_URL("Sluice rule, by URL in the pool of 40"),
  RULE("Sluice rule, over the pool of 10"),
  AUTOPILOT_URL_SMALL("Sluice autopilot, by URL in the pool of 10"),
  AUTOPILOT_URL("Sluice autopilot, by URL in the pool of 40"),
  AUTOPILOT("Sluice autopilot, over the pool of 10"),
  AUTOPILOT_DEGREE("The same, with an automatic degree of parallelism"),
  OBSERVED("Sluice in observe mode, over the pool of 10"),
  ADVISED("Sluice with the advice from such a run");

  private static final int EVERYONE = 40;

  final String title;

  Contestant(String title) {
    this.title = title;
  }

  boolean learns() {
    return name().startsWith("AUTOPILOT") || this == ADVISED;
  }

  boolean isSluice() {
    return learns() || this == RULE || this == RULE_URL || this == OBSERVED;
  }

  /**
   * Wherever reports have a limit that is set by hand, it is one for each CPU.
   *
   * @param size the deployment's pool size, which is 10 where the titles are shown
   * @param advice the settings of {@link #ADVISED}
   */
  Application.Runner open(Application application, int size, String advice)
      throws SQLException, IOException {
    int cpus = Plan.CPUS;
    String rule =
        "queue.reports.active_statements = %s\nrule.r.sql_like = %%group by%%\nrule.r.queue = reports"
            .formatted(cpus);
    String autopilot = "autopilot = on";
    return switch (this) {
      case POOL -> application.pool(size);
      case BIG_POOL -> application.pool(EVERYONE);
      case TWO_POOLS ->
          application.pool(Math.max(2, size - cpus)).from(Job.Size.MEDIUM, application.pool(cpus));
      case BULKHEAD -> application.pool(size).behindBulkhead(Job.Size.MEDIUM, cpus);
      case BULKHEAD_LONG -> application.pool(size).behindBulkhead(Job.Size.LONG, cpus);
      case RULE_URL -> application.sluiceByUrl(EVERYONE, rule);
      case RULE -> application.sluiceOverPool(size, rule);
      case AUTOPILOT_URL_SMALL -> application.sluiceByUrl(size, autopilot);
      case AUTOPILOT_URL -> application.sluiceByUrl(EVERYONE, autopilot);
      case AUTOPILOT -> application.sluiceOverPool(size, autopilot);
      case OBSERVED -> application.sluiceOverPool(size, "mode = observe");
      case ADVISED -> application.sluiceOverPool(size, advice);
      case AUTOPILOT_DEGREE ->
          application.sluiceOverPool(
              size,
              autopilot + "\nparallel_pipeline_task_num = auto\ndatabase.cpus = " + Plan.CPUS);
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
