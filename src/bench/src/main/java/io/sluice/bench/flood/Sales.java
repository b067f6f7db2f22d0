package io.sluice.bench.flood;

import static io.sluice.bench.flood.Job.Size.LONG;
import static io.sluice.bench.flood.Job.Size.MEDIUM;
import static io.sluice.bench.flood.Job.Size.SHORT;

import io.sluice.servers.TestDatabase;
import java.sql.SQLException;
import java.util.concurrent.ThreadLocalRandom;

/** A table of sales, and queries of each size on it. */
record Sales(int rows) {
  /** Reads every row ten times. */
  private static final String TENFOLD = "sum(sqrt(amount + n) * ln(id)) from sale cross join digit";

  Sales(Plan plan) {
    this(plan.scaled(100_000));
  }

  void create(TestDatabase database) throws SQLException {
    database.execute(
        "create table digit (n int)",
        "insert into digit values (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)",
        "create table sale (id int primary key, region int, amount int)",
        "insert into sale select seq, mod(seq, 20), mod(seq * 37, 1000) from "
            + Dialect.series(database, rows));
  }

  Job lookup() {
    return Job.query(SHORT, "select amount from sale where id = ?", anyId());
  }

  /** Medium and long by turns. */
  Job report(int turn) {
    return turn % 2 == 0
        ? Job.query(
            MEDIUM,
            "select region, sum(sqrt(amount) * ln(id)) from sale where amount <> ? group by region",
            anyId())
        : Job.query(
            LONG, "select region, " + TENFOLD + " where amount <> ? group by region", anyId());
  }

  /** One shape, which reads all rows as a long query and else one. */
  Job range(Job.Size size) {
    String sql = "select count(*), " + TENFOLD + " where id between ? and ?";
    int id = anyId();
    return size == LONG ? Job.query(size, sql, 1, rows) : Job.query(size, sql, id, id);
  }

  private int anyId() {
    return ThreadLocalRandom.current().nextInt(rows) + 1;
  }
}
