package io.sluice.bench.flood;

import static io.sluice.bench.flood.Job.Size.LONG;
import static io.sluice.bench.flood.Job.Size.MEDIUM;
import static io.sluice.bench.flood.Job.Size.SHORT;

import io.sluice.servers.TestDatabase;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/**
 * A table of invoices, and jobs on it. Three big tenants have a quarter of the rows each, and small
 * tenants of 20 rows have the rest.
 */
record Tenants(int rows) {
  private static final int BIG_TENANTS = 3;
  private static final int SMALL_TENANT_ROWS = 20;

  /** Takes about 0.6 ms for each 1,000 rows on PostgreSQL. */
  private static final String TOTAL = "sum(sqrt(amount) * ln(id) + amount * 1.5 / 7.1)";

  Tenants(Plan plan) {
    this(plan.scaled(400_000));
  }

  void create(TestDatabase database) throws SQLException {
    int big = BIG_TENANTS * quarter();
    database.execute(
        "create table invoice (id int primary key, tenant int, region int, amount int)",
        """
        insert into invoice
        select seq,
          case when seq <= %d then floor((seq - 1) / %d) else %d + floor((seq - %1$d - 1) / %d) end,
          mod(seq, 20), mod(seq * 37, 1000)
        from %s
        """
            .formatted(
                big, quarter(), BIG_TENANTS, SMALL_TENANT_ROWS, Dialect.series(database, rows)),
        "create index by_tenant on invoice (tenant)");
    // One generic plan cannot suit both a small tenant and a big one.
    Dialect.setOnPostgres(database, "plan_cache_mode = force_custom_plan");
  }

  Job lookup() {
    return ofTenant(SHORT, BIG_TENANTS + below(quarter() / SMALL_TENANT_ROWS));
  }

  Job bigTenant() {
    return ofTenant(LONG, below(BIG_TENANTS));
  }

  private static Job ofTenant(Job.Size size, int tenant) {
    return Job.query(size, "select " + TOTAL + " from invoice where tenant = ?", tenant);
  }

  Job report() {
    return reportNamed("total");
  }

  /** Differs from every other report in a name, since a shape leaves out literals. */
  Job adHocReport() {
    return reportNamed("t" + Long.toUnsignedString(ThreadLocalRandom.current().nextLong(), 36));
  }

  private Job reportNamed(String column) {
    return Job.query(
        LONG,
        "select region, sum(sqrt(amount) * ln(id)) as "
            + column
            + ", avg(amount * 1.5) from invoice where amount <> ? group by region",
        below(rows));
  }

  static Job sleepingReport() {
    return Job.query(LONG, "select pg_sleep(0.3)");
  }

  Job lookupThenReport() {
    return Job.session(LONG, List.of(lookup().steps(), report().steps()));
  }

  Job writeThenReport() {
    Query write = Query.of("update invoice set region = region where id = ?", below(rows) + 1);
    return Job.session(LONG, List.of(write, report().steps())).inTransaction();
  }

  Job manyLookups() {
    return Job.session(LONG, Stream.generate(() -> lookup().steps()).limit(1000).toList());
  }

  Job slowTransaction() {
    List<Job.Steps> steps = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      steps.add(lookup().steps());
      steps.add(Job.pause(30));
    }
    return Job.session(LONG, steps).inTransaction();
  }

  /** Long, because it is the batch job as a whole that a developer would class. */
  Job batchStep() {
    return between(LONG, rows / 115);
  }

  /** One in ten is a statement of about 10 ms. */
  Job mostlyLookups(int turn) {
    return turn % 10 == 0 ? between(MEDIUM, rows / 30) : lookup();
  }

  /** Both bounds of a long range are drawn afresh, and so is its width. */
  Job range(Job.Size size) {
    return between(size, size == LONG ? quarter() + below(quarter()) : SMALL_TENANT_ROWS);
  }

  private Job between(Job.Size size, int width) {
    int first = below(rows - width) + 1;
    return Job.query(
        size,
        "select " + TOTAL + " from invoice where id between ? and ?",
        first,
        first + width - 1);
  }

  /**
   * One shape for each label. Its parameters are one fresh value, which is odd for a long range.
   */
  Job hiddenRange(String label, Job.Size size) {
    int first = 2 * below(quarter()) + (size == LONG ? 1 : 2);
    return Job.query(
        size,
        "select %s as %s from invoice where id between ? and ? + 19 + mod(?, 2) * %d"
            .formatted(TOTAL, label, quarter()),
        first,
        first,
        first);
  }

  private int quarter() {
    return rows / 4;
  }

  private static int below(int bound) {
    return ThreadLocalRandom.current().nextInt(bound);
  }
}
