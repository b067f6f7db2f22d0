package io.sluice.bench.flood;

import static io.sluice.bench.flood.Query.Size.LONG;
import static io.sluice.bench.flood.Query.Size.MEDIUM;
import static io.sluice.bench.flood.Query.Size.SHORT;

import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** A table of sales, and queries of each size on it. */
record Sales(int rows) {
  /** Reads every row ten times. */
  private static final String TENFOLD = "sum(sqrt(amount + n) * ln(id)) from sale cross join digit";

  void create(TestDatabase database) throws SQLException {
    boolean postgres = database.server() == Server.POSTGRESQL;
    database.execute(
        "create table digit (n int)",
        "insert into digit values (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)",
        "create table sale (id int primary key, region int, amount int)",
        "insert into sale select seq, mod(seq, 20), mod(seq * 37, 1000) from "
            + (postgres ? "generate_series(1, " + rows + ") g(seq)" : "seq_1_to_" + rows),
        postgres ? "vacuum analyze" : "analyze table sale, digit");
  }

  Query lookup() {
    return new Query(SHORT, "select amount from sale where id = ?", List.of(anyId()));
  }

  Query mediumReport() {
    return new Query(
        MEDIUM,
        "select region, sum(sqrt(amount) * ln(id)) from sale where amount <> ? group by region",
        List.of(anyId()));
  }

  Query longReport() {
    return new Query(
        LONG, "select region, " + TENFOLD + " where amount <> ? group by region", List.of(anyId()));
  }

  Query sleepingReport() {
    return new Query(LONG, "select pg_sleep(0.3), count(*) from digit", List.of());
  }

  /** One shape for each label, which reads all rows as a long query and else one. */
  Query range(String label, Query.Size size) {
    int id = anyId();
    return new Query(
        size,
        "select count(*) as " + label + ", " + TENFOLD + " where id between ? and ?",
        size == LONG ? List.of(1, rows) : List.of(id, id));
  }

  private int anyId() {
    return ThreadLocalRandom.current().nextInt(rows) + 1;
  }
}
