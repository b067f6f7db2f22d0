package io.sluice.bench.flood;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.sluice.servers.TestDatabase;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.postgresql.PGConnection;

/** TPC-H's tables and queries on PostgreSQL, from Trino's generator. */
final class Tpch {
  /** All but the fifteenth, which creates a view. */
  private static final List<Job> QUERIES =
      IntStream.rangeClosed(1, 22).filter(n -> n != 15).mapToObj(Tpch::query).toList();

  private Tpch() {}

  static void create(TestDatabase database, Plan plan) throws SQLException, IOException {
    try (Connection connection = database.connect()) {
      for (TpchTable<?> table : TpchTable.getTables()) {
        String name = table.getTableName();
        database.execute(
            table.getColumns().stream()
                .map(Tpch::definition)
                .collect(joining(", ", "create table " + name + " (", ")")));
        StringBuilder lines = new StringBuilder();
        for (TpchEntity row : table.createGenerator(scale(plan), 1, 1)) {
          String line = row.toLine();
          lines.append(line, 0, line.length() - 1).append('\n'); // Less its final delimiter.
        }
        connection
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyIn(
                "copy " + name + " from stdin (delimiter '|')", new StringReader(lines.toString()));
      }
    }
    database.execute(
        "create index on customer (c_custkey)",
        "create index on orders (o_orderkey)",
        "create index on orders (o_custkey)",
        "create index on lineitem (l_orderkey)",
        "create index on lineitem (l_partkey, l_suppkey)",
        "create index on part (p_partkey)",
        "create index on partsupp (ps_partkey, ps_suppkey)",
        "create index on supplier (s_suppkey)");
  }

  static Job report(int turn) {
    return QUERIES.get(turn % QUERIES.size());
  }

  static Job lookup(Plan plan) {
    int customer = ThreadLocalRandom.current().nextInt((int) (150_000 * scale(plan))) + 1;
    return Job.query(Job.Size.SHORT, "select c_name from customer where c_custkey = ?", customer);
  }

  /** The generator fails on a scale that gives too few suppliers. */
  private static double scale(Plan plan) {
    return Math.max(0.001, 0.05 * plan.scale());
  }

  private static String definition(TpchColumn<?> column) {
    return column.getColumnName()
        + switch (column.getType().getBase()) {
          case IDENTIFIER, INTEGER -> " int";
          case DATE -> " date";
          case DOUBLE -> " numeric(15, 2)";
          case VARCHAR -> " text";
        };
  }

  private static Job query(int number) {
    try (InputStream text = TpchTable.class.getResourceAsStream("queries/q" + number + ".sql")) {
      String sql = new String(requireNonNull(text).readAllBytes(), UTF_8);
      return Job.query(Job.Size.LONG, sql);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
