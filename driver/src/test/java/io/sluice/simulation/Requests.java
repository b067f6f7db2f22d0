package io.sluice.simulation;

import static io.sluice.simulation.Cost.cpu;
import static io.sluice.simulation.Request.Kind.FLOOD;
import static io.sluice.simulation.Request.Kind.LOOKUP;
import static io.sluice.simulation.Request.Kind.MEDIUM;

import io.sluice.simulation.Request.Kind;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** The requests that applications make. */
final class Requests {
  private static final String BY_TENANT = "select sum(amount) from sale where tenant = ?";
  private static final String BY_RANGE = "select sum(amount) from sale where id between ? and ?";
  private static final String BY_REGION =
      "select day, sum(amount) from sale where region = ? group by day";

  /** With the default round trip, a lookup takes 0.3 ms. */
  private static final Cost LOOKUP_COST = cpu(0.2);

  private static final Cost REPORT_COST = cpu(150);
  private static final int BIG_TENANTS = 3;
  private static final int TENANTS = 20_000;

  private Requests() {}

  static Request lookup() {
    return new Request(
        LOOKUP,
        client -> {
          try (Connection connection = client.connect()) {
            lookUp(client, connection);
          }
        });
  }

  /** A lookup of any of this many shapes, of which the first are the most frequent. */
  static Request lookupAmong(int shapes) {
    return new Request(
        LOOKUP,
        client -> {
          int shape = (int) (shapes * Math.pow(client.random().nextDouble(), 3));
          String sql = "select name from table" + shape + " where id = ?";
          try (Connection connection = client.connect()) {
            client.execute(connection, sql, cpu(0.1 + shape % 10 * 0.1), anyKey(client));
          }
        });
  }

  /** A query that a user waits for, and that is as quick as this application's queries get. */
  static Request interactive(double cpuMillis) {
    return new Request(
        LOOKUP,
        client -> {
          try (Connection connection = client.connect()) {
            client.execute(
                connection,
                "select count(*) from visit where site = ?",
                cpu(cpuMillis),
                anyKey(client));
          }
        });
  }

  static Request mediumReport() {
    return new Request(
        MEDIUM,
        client -> {
          try (Connection connection = client.connect()) {
            client.execute(
                connection, "select max(amount) from sale where day = ?", cpu(20), anyKey(client));
          }
        });
  }

  static Request report() {
    return report(REPORT_COST);
  }

  static Request report(Cost cost) {
    return new Request(
        FLOOD,
        client -> {
          try (Connection connection = client.connect()) {
            client.execute(connection, BY_REGION, cost, anyKey(client));
          }
        });
  }

  /** The lookup's own shape, for a tenant that makes it take 70 ms. */
  static Request bigTenant() {
    return new Request(
        FLOOD,
        client -> {
          try (Connection connection = client.connect()) {
            client.execute(
                connection,
                BY_TENANT,
                Requests::costOfTenant,
                client.random().nextInt(BIG_TENANTS));
          }
        });
  }

  /** A report whose shape is never seen again. */
  static Request adHocReport() {
    return new Request(
        FLOOD,
        client -> {
          String sql = "select sum(c" + client.random().nextLong(Long.MAX_VALUE) + ") from sale";
          try (Connection connection = client.connect()) {
            client.execute(connection, sql, REPORT_COST);
          }
        });
  }

  static Request lookupThenReport() {
    return new Request(
        FLOOD,
        client -> {
          try (Connection connection = client.connect()) {
            lookUp(client, connection);
            client.execute(connection, BY_REGION, REPORT_COST, anyKey(client));
          }
        });
  }

  static Request lookupThenReportInTransaction() {
    return new Request(
        FLOOD,
        client -> {
          try (Connection connection = client.connect()) {
            connection.setAutoCommit(false);
            lookUp(client, connection);
            client.execute(connection, BY_REGION, REPORT_COST, anyKey(client));
            connection.commit();
          }
        });
  }

  /** One shape whose cost grows with its range. Both ends are new each time. */
  static Request range(Kind kind, int leastRows) {
    return new Request(kind, client -> runRange(client, BY_RANGE, leastRows));
  }

  /** The lookups and the flood have a shape each, and swap them, with their costs, at this time. */
  static Request flipping(Kind kind, double atSecond) {
    return new Request(
        kind,
        client -> {
          boolean flipped = client.elapsedSeconds() >= atSecond;
          boolean onFirst = (kind == LOOKUP) != flipped;
          String sql =
              "select sum(amount) from " + (onFirst ? "sale" : "refund") + " where day = ?";
          try (Connection connection = client.connect()) {
            client.execute(
                connection,
                sql,
                any -> onFirst == (client.elapsedSeconds() < atSecond) ? LOOKUP_COST : REPORT_COST,
                anyKey(client));
          }
        });
  }

  /** The same swap between two shapes of ranges, of which the flood's are wide. */
  static Request flippingRange(Kind kind, int leastRows, double atSecond) {
    return new Request(
        kind,
        client -> {
          boolean onFirst = (kind == LOOKUP) != (client.elapsedSeconds() >= atSecond);
          String sql = onFirst ? BY_RANGE : BY_RANGE.replace("sale", "refund");
          runRange(client, sql, leastRows);
        });
  }

  private static void runRange(Client client, String sql, int leastRows) throws SQLException {
    int from = anyKey(client);
    int to = from + leastRows + client.random().nextInt(leastRows);
    try (Connection connection = client.connect()) {
      client.execute(connection, sql, Requests::costOfRange, from, to);
    }
  }

  /** A transaction of ten lookups, with 30 ms of the application's work after each. */
  static Request holder() {
    return new Request(
        FLOOD,
        client -> {
          try (Connection connection = client.connect()) {
            connection.setAutoCommit(false);
            for (int i = 0; i < 10; i++) {
              lookUp(client, connection);
              client.work(30);
            }
            connection.commit();
          }
        });
  }

  /** Like TPC-C's new order: it locks one of 40 districts, and then five items in key order. */
  static Request newOrder() {
    return new Request(
        FLOOD,
        client -> {
          try (Connection connection = client.connect()) {
            connection.setAutoCommit(false);
            lookUp(client, connection);
            update(client, connection, "district", client.random().nextInt(40));
            for (int item : client.random().ints(5, 100, 10_000).sorted().toArray()) {
              client.execute(connection, "select price from item where id = ?", cpu(0.1), item);
              update(client, connection, "stock", item);
            }
            client.execute(connection, "insert into orders values (?)", cpu(0.3), anyKey(client));
            connection.commit();
          }
        });
  }

  /** Like TPC-C's stock level. */
  static Request stockLevel() {
    return report(cpu(8));
  }

  /** A transaction that holds the lock of one row, the same for all, during a query of 2 ms. */
  static Request hotRow() {
    return new Request(
        FLOOD,
        client -> {
          try (Connection connection = client.connect()) {
            connection.setAutoCommit(false);
            update(client, connection, "account", 1);
            client.execute(connection, BY_REGION, cpu(2), anyKey(client));
            connection.commit();
          }
        });
  }

  private static void lookUp(Client client, Connection connection) throws SQLException {
    client.execute(
        connection,
        BY_TENANT,
        Requests::costOfTenant,
        client.random().nextInt(BIG_TENANTS, TENANTS));
  }

  private static void update(Client client, Connection connection, String table, int row)
      throws SQLException {
    String sql = "update " + table + " set total = total + 1 where id = ?";
    client.execute(connection, sql, parameters -> cpu(0.15).locking(parameters.get(0)), row);
  }

  private static Cost costOfTenant(List<Integer> parameters) {
    return parameters.get(0) < BIG_TENANTS ? cpu(70) : LOOKUP_COST;
  }

  private static Cost costOfRange(List<Integer> parameters) {
    return cpu(LOOKUP_COST.cpuMillis() + (parameters.get(1) - parameters.get(0)) * 0.0005);
  }

  private static int anyKey(Client client) {
    return client.random().nextInt(1_000_000);
  }
}
