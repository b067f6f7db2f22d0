package io.sluice.limits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.api.Refusal;
import io.sluice.api.Workload;
import io.sluice.internal.routing.QueueLimits;
import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLNonTransientException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.params.provider.Arguments;

/**
 * The table {@code item}, with the ids 1 to 2000, an indexed {@code kind} that is 0 for all but the
 * first ten, and a plain {@code n}; and statements of known cost on it.
 */
final class Items {
  static final String LOOKUP = "select n from item where id = 5";
  static final String SCAN = "select sum(n) from item";
  static final String JOIN = "select count(*) from item a join item b on a.n = b.n";

  private Items() {}

  static Stream<Arguments> everywhere() {
    return Rig.cases(Server.values());
  }

  static Stream<Arguments> mySqlFamily() {
    return Rig.cases(Server.MARIADB, Server.MYSQL);
  }

  static Rig rig(Server server, Way way, String... settings) throws Exception {
    Rig rig = new Rig(server, way, settings);
    fill(rig.database);
    return rig;
  }

  static void fill(TestDatabase database) throws SQLException {
    database.execute(
        "create table item (id int primary key, kind int, n int)",
        "create index item_kind on item (kind)",
        IntStream.rangeClosed(1, 2000)
            .mapToObj(id -> "(" + id + "," + (id <= 10 ? id : 0) + "," + id % 7 + ")")
            .collect(Collectors.joining(",", "insert into item values ", "")),
        database.server() == Server.POSTGRESQL ? "analyze item" : "analyze table item");
  }

  /** The setting of a cost limit on the default queue, in multiples of the cost of a scan. */
  static String scans(Server server, String key, double scans) {
    double scan =
        switch (server) {
          case POSTGRESQL -> 36;
          case MYSQL -> 202;
          case MARIADB, H2 -> 2000;
        };
    return "queue.pg_default." + key + " = " + scans * scan;
  }

  /** A scan that runs until the gate is opened. */
  static String scan(Rig rig, Rig.Gate gate) throws SQLException {
    return "select sum(n), " + call(rig, gate) + " from item";
  }

  /**
   * On MariaDB and MySQL it goes through a view, since a stored function's call has no estimate.
   */
  static String call(Rig rig, Rig.Gate gate) throws SQLException {
    Server server = rig.database.server();
    if (server != Server.MARIADB && server != Server.MYSQL) {
      return gate.call;
    }
    String view = "gate" + gate.number;
    rig.database.execute(
        "create or replace view %s as select id, %s as gate from item".formatted(view, gate.call));
    return "(select gate from " + view + " where id = 1)";
  }

  static void execute(Connection connection, String... sql) throws SQLException {
    for (String each : sql) {
      Rig.query(connection, each);
    }
  }

  static Task<String> submit(Rig rig, Workload workload, String sql) {
    try (var ignored = workload.open()) {
      return rig.submit(sql);
    }
  }

  static QueueLimits limits(Rig rig, String queue) {
    return rig.engine().router().queue(queue).limits();
  }

  /** The names of the limits that statements wait for, one for each. */
  static Stream<String> blockedOn(Rig rig) {
    return rig.engine().executions().stream()
        .flatMap(each -> Stream.ofNullable(each.blockedOn()))
        .map(Object::toString);
  }

  static long used(Rig rig, String limit) {
    return rig.engine().limits().stream()
        .filter(each -> each.name().equals(limit))
        .mapToLong(each -> each.used())
        .sum();
  }

  static void assertOverCost(ThrowingCallable statement) {
    Throwable thrown = catchThrowable(statement);
    assertThat(thrown)
        .isInstanceOf(SQLNonTransientException.class)
        .hasMessageContaining("max_cost");
    assertThat(((SQLException) thrown).getSQLState()).isEqualTo("53000");
    assertThat(((Refusal) thrown).reason()).isEqualTo(Refusal.Reason.COST);
    assertThat(((Refusal) thrown).started()).isFalse();
  }
}
