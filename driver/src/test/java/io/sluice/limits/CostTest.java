package io.sluice.limits;

import static io.sluice.limits.Items.JOIN;
import static io.sluice.limits.Items.LOOKUP;
import static io.sluice.limits.Items.SCAN;
import static io.sluice.limits.Items.assertOverCost;
import static io.sluice.limits.Items.blockedOn;
import static io.sluice.limits.Items.call;
import static io.sluice.limits.Items.execute;
import static io.sluice.limits.Items.rig;
import static io.sluice.limits.Items.scan;
import static io.sluice.limits.Items.scans;
import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.MARIADB;
import static io.sluice.servers.Server.MYSQL;
import static io.sluice.servers.Server.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.sluice.SluiceDataSource;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code max_cost}, {@code min_cost} and {@code cost_overcommit} admit. */
class CostTest {
  private static final String EVERYWHERE = "io.sluice.limits.Items#everywhere";

  @ParameterizedTest
  @MethodSource(EVERYWHERE)
  void maxCostIsASumAndACeilingAndCheapStatementsSkipIt(Server server, Way way) throws Exception {
    try (Rig rig =
        rig(server, way, scans(server, "max_cost", 2.5), scans(server, "min_cost", 0.5))) {
      Rig.Gate gate = rig.gate();
      String scan = scan(rig, gate);
      List<Task<String>> scans = List.of(rig.submit(scan), rig.submit(scan), rig.submit(scan));

      assertThat(rig.running("pg_default")).isEqualTo(2);
      assertThat(blockedOn(rig)).containsExactly("max_cost");
      assertThat(rig.query(LOOKUP)).isEqualTo("5");
      assertOverCost(() -> rig.query(JOIN));
      if (way == Way.DATA_SOURCE) {
        assertThat(rig.pool.getHikariPoolMXBean().getActiveConnections())
            .as("the waiter has returned the connection on which it asked")
            .isEqualTo(2);
      }

      gate.open();
      assertThat(scans).extracting(Task::result).containsOnly("6000");
    }
  }

  @ParameterizedTest
  @MethodSource(EVERYWHERE)
  void anOvercommittedStatementRunsAloneAndLightOnesDoNotPassIt(Server server, Way way)
      throws Exception {
    try (Rig rig =
        rig(server, way, scans(server, "max_cost", 2.5), "queue.pg_default.cost_overcommit=true")) {
      Rig.Gate before = rig.gate();
      Rig.Gate during = rig.gate();
      rig.submit(scan(rig, before));
      Task<String> heavy = rig.submit(JOIN.replace("count(*)", "count(*), " + call(rig, during)));
      List<Task<String>> light = List.of(rig.submit(LOOKUP), rig.submit(LOOKUP));
      assertThat(rig.waiting()).isEqualTo(3);

      before.open();
      rig.awaitWaiting(2);
      assertThat(light).noneMatch(Task::isDone);

      during.open();
      assertThat(heavy.result()).isEqualTo("571430");
      assertThat(light).extracting(Task::result).containsOnly("5");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aHeavyStatementStartsAmidAnEndlessStreamOfLightOnes(Way way) throws Exception {
    try (Rig rig = rig(H2, way, scans(H2, "max_cost", 1))) {
      AtomicInteger lookups = new AtomicInteger();
      AtomicBoolean stop = new AtomicBoolean();
      List<Task<Void>> clients = new ArrayList<>();
      for (int i = 0; i < 6; i++) {
        clients.add(
            Task.start(
                () -> {
                  for (; !stop.get(); lookups.incrementAndGet()) {
                    rig.query(LOOKUP);
                  }
                  return null;
                }));
      }
      try {
        Task.until("the stream flowed", () -> lookups.get() > 100);
        assertThat(rig.submit(SCAN).result()).isEqualTo("6000");
      } finally {
        stop.set(true);
        clients.forEach(Task::result);
      }
    }
  }

  @ParameterizedTest
  @MethodSource(EVERYWHERE)
  void aStatementWithNoEstimateRunsAloneAndInsertValuesCostsNothing(Server server, Way way)
      throws Exception {
    try (Rig rig = rig(server, way, scans(server, "max_cost", 2.5));
        Connection connection = rig.connect();
        PreparedStatement insert =
            connection.prepareStatement("insert into item values (?, 0, 0)");
        PreparedStatement streamed =
            connection.prepareStatement("select count(*) from item where id = length(?)")) {
      Rig.Gate gate = rig.gate();
      rig.submit(scan(rig, gate));
      streamed.setCharacterStream(1, new StringReader("five!"), 5);
      Task<Boolean> unknown = Task.start(streamed::execute);
      rig.awaitWaiting(1);

      assertThat(blockedOn(rig)).containsExactly("max_cost");
      assertThat(rig.query("insert into item values (3000, 0, 0)")).isEqualTo("1");
      gate.open();
      assertThat(unknown.result()).isTrue();

      for (int id = 4000; id < 4100; id++) {
        insert.setInt(1, id);
        insert.addBatch();
      }
      assertThat(insert.executeBatch()).hasSize(100);
    }
  }

  @ParameterizedTest
  @MethodSource(EVERYWHERE)
  void aBatchCostsAllItsEntries(Server server, Way way) throws Exception {
    String update = "update item set n = n + 7 where n = ";
    try (Rig rig = rig(server, way, scans(server, "max_cost", 3.5));
        Connection connection = rig.connect();
        PreparedStatement prepared = connection.prepareStatement(update + "?");
        Statement plain = connection.createStatement()) {
      for (int n = 0; n < 7; n++) {
        prepared.setInt(1, n);
        prepared.addBatch();
        plain.addBatch(update + n);
      }
      assertOverCost(prepared::executeBatch);
      assertOverCost(plain::executeBatch);
      assertThat(rig.database.queryLong("select max(n) from item")).isEqualTo(6);

      for (int n = 0; n < 2; n++) {
        prepared.setInt(1, n);
        prepared.addBatch();
        plain.addBatch(update + (n + 2));
      }
      assertThat(prepared.executeBatch()).containsExactly(285, 286);
      assertThat(plain.executeBatch()).containsExactly(286, 286);
    }
  }

  @ParameterizedTest
  @MethodSource(EVERYWHERE)
  void aScriptCostsItsHeaviestStatementAndEachRunsOnce(Server server, Way way) throws Exception {
    String increment = "update item set n = n + 1 where id = 5";
    try (Rig rig = rig(server, way, scans(server, "max_cost", 1.5));
        Connection connection =
            connect(rig, server == MARIADB || server == MYSQL ? "&allowMultiQueries=true" : "")) {
      assertOverCost(() -> execute(connection, increment + ";" + JOIN));
      assertOverCost(() -> execute(connection, "call nothing();" + JOIN));
      execute(connection, String.join(";", SCAN, increment, SCAN, SCAN));
      try (PreparedStatement both = connection.prepareStatement(LOOKUP + " + 0 * ?;" + increment)) {
        both.setInt(1, 1);
        both.execute();
      }

      assertThat(rig.database.queryLong(LOOKUP)).isEqualTo(7);
    }
  }

  /** The rig's first connection, with more parameters in the driver's URL. */
  private static Connection connect(Rig rig, String parameters) throws SQLException {
    if (rig.pool == null) {
      return DriverManager.getConnection(rig.database.sluiceUrl(rig.settings) + parameters);
    }
    rig.pool.setJdbcUrl(rig.database.url() + parameters);
    return rig.connect();
  }

  static Stream<Arguments> withHistograms() {
    return Rig.cases(POSTGRESQL, MARIADB, MYSQL);
  }

  @ParameterizedTest
  @MethodSource("withHistograms")
  void cheapValuesNeverVouchForAnExpensiveOne(Server server, Way way) throws Exception {
    try (Rig rig = rig(server, way, scans(server, "max_cost", 0.4));
        Connection connection = rig.connect();
        PreparedStatement query =
            connection.prepareStatement("select * from item where kind = ?")) {
      query.setInt(1, 3);
      for (int run = 0; run < 12; run++) {
        assertThat(query.executeQuery().next()).isTrue();
      }
      query.setInt(1, 0);
      assertOverCost(query::executeQuery);
      query.setInt(1, 3);
      assertThat(query.executeQuery().next()).isTrue();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aLimitBindsStatementsThatWerePreparedBeforeIt(Way way) throws Exception {
    try (Rig rig = rig(POSTGRESQL, way);
        Connection connection = rig.connect();
        PreparedStatement bare = connection.prepareStatement(JOIN);
        PreparedStatement bound = connection.prepareStatement(JOIN + " where a.id > ?")) {
      bound.setInt(1, 0);
      rig.edit(scans(POSTGRESQL, "max_cost", 2));

      assertOverCost(bare::executeQuery);
      // Its value was set while nothing kept values, so this run has no estimate.
      assertThat(bound.executeQuery().next()).isTrue();
      bound.setInt(1, 0);
      assertOverCost(bound::executeQuery);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"max_cost", "min_cost"})
  void aCostLimitOnAnotherDatabaseIsAConfigurationError(String key, @TempDir Path folder)
      throws Exception {
    Path file = Files.writeString(folder.resolve("s.properties"), "queue.pg_default." + key + "=9");
    String url = "hsqldb:mem:" + key + ";shutdown=true";
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl("jdbc:" + url);
      for (ThrowingCallable connect :
          List.<ThrowingCallable>of(
              () -> DriverManager.getConnection("jdbc:sluice:" + url + ";sluice.config=" + file),
              () -> SluiceDataSource.wrap(pool, file).getConnection())) {
        assertThatThrownBy(connect)
            .isInstanceOf(SQLNonTransientConnectionException.class)
            .hasMessageContainingAll("s.properties", "queue.pg_default." + key, "PostgreSQL");
      }
      assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();
    }
  }
}
