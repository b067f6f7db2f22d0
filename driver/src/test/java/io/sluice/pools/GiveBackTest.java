package io.sluice.pools;

import static io.sluice.pools.Reports.LOOKUP;
import static io.sluice.pools.Reports.report;
import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.MARIADB;
import static io.sluice.servers.Server.POSTGRESQL;
import static io.sluice.testing.Rig.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import io.sluice.api.Refusal;
import io.sluice.internal.admission.Limit;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import java.sql.Array;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.commons.dbcp2.BasicDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a statement that gave its connection back gets on the next, and what it leaves behind. */
class GiveBackTest {
  private static final String EVERY_POOL = "io.sluice.pools.PinningTest#everyPool";

  private static String settings(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      return List.of(
              connection.getAutoCommit(),
              connection.isReadOnly(),
              connection.getTransactionIsolation(),
              connection.getNetworkTimeout(),
              statement.getQueryTimeout())
          .toString();
    }
  }

  private static void changeSettings(Connection connection) throws SQLException {
    connection.setNetworkTimeout(Runnable::run, 77_000);
    connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
    connection.setReadOnly(true);
    connection.setAutoCommit(false);
  }

  @ParameterizedTest
  @MethodSource(EVERY_POOL)
  void settingsFollowTheApplicationAndNotThePooledConnection(Server server, Brand brand)
      throws Exception {
    try (Reports reports = new Reports(server, url -> brand.create(url, 1))) {
      String usual = reports.start(GiveBackTest::settings).result();
      Task<List<String>> waiter =
          reports.startWaiting(
              connection -> {
                // Druid asks this as it prepares, and pgjdbc's first answer would begin a
                // transaction.
                connection.getCatalog();
                changeSettings(connection);
                try (PreparedStatement statement = connection.prepareStatement(LOOKUP)) {
                  statement.setQueryTimeout(55);
                  String before = settings(connection);
                  report(statement::execute);
                  return List.of(before, settings(connection));
                } finally {
                  connection.rollback();
                }
              });
      try (Connection next = reports.pool.getConnection()) {
        assertThat(settings(next)).isEqualTo(usual);
      }
      reports.freeQueue();
      assertThat(waiter.result().get(1)).isEqualTo(waiter.result().get(0)).isNotEqualTo(usual);
    }
  }

  @Test
  void aSettingThatAnotherBorrowerLeftOnTheNextConnectionDoesNotLoseAWrite() throws Exception {
    try (Reports reports = new Reports(POSTGRESQL, url -> Brand.TOMCAT.create(url, 1))) {
      Task<String> waiter =
          reports.startWaiting(connection -> report(connection, "insert into t values (2)"));
      try (Connection careless = reports.pool.getConnection()) {
        careless.setAutoCommit(false);
      }
      reports.freeQueue();
      waiter.result();
      assertThat(reports.database.queryLong(LOOKUP)).isEqualTo(2);
    }
  }

  @Test
  void aStatementThatThePoolCachesGoesBackWithoutItsOptions() throws Exception {
    try (Reports reports = new Reports(POSTGRESQL, url -> Brand.DBCP.create(url, 1))) {
      ((BasicDataSource) reports.pool).setPoolPreparedStatements(true);
      Task<Integer> waiter =
          reports.startWaiting(
              connection -> {
                try (PreparedStatement statement = connection.prepareStatement(LOOKUP)) {
                  statement.setMaxRows(7);
                  report(statement::execute);
                  return statement.getMaxRows();
                }
              });
      try (Connection next = reports.pool.getConnection();
          PreparedStatement cached = next.prepareStatement(LOOKUP)) {
        assertThat(cached.getMaxRows()).isZero();
      }
      reports.freeQueue();
      assertThat(waiter.result()).isEqualTo(7);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL"})
  @SuppressWarnings("JavaUtilDate")
  void aBatchKeepsEachValueAsItWasSetAndSkipsTheRowsThatTheDriverRefused(Server server)
      throws Exception {
    try (Reports reports = new Reports(server)) {
      reports.database.execute("create table u(id int, amount int, b bytea, at timestamp)");
      Task<int[]> waiter =
          reports.startWaiting(
              connection -> {
                try (PreparedStatement insert =
                    connection.prepareStatement("insert into u values (?, ?, ?, ?)")) {
                  byte[] bytes = new byte[1];
                  Timestamp time = new Timestamp(0);
                  int id = 0;
                  for (String amount : List.of("1000", "oops", "3")) {
                    bytes[0]++;
                    time.setTime(++id * 1000L);
                    try {
                      insert.setInt(1, id);
                      insert.setObject(2, amount, Types.INTEGER);
                      insert.setBytes(3, bytes);
                      insert.setObject(4, time);
                      insert.addBatch();
                    } catch (SQLException skipped) {
                      assertThat(amount).isEqualTo("oops");
                    }
                  }
                  return report(insert::executeBatch);
                }
              });
      assertThat(reports.lent()).isZero();
      reports.freeQueue();
      assertThat(waiter.result()).hasSize(2);
      assertThat(reports.database.queryLong("select sum(id * amount) from u")).isEqualTo(1009);
      assertThat(reports.database.queryLong("select count(distinct b) + count(distinct at) from u"))
          .isEqualTo(4);
    }
  }

  @Test
  void aBatchPastTheSizeThatIsRecordedWaitsWithItsConnection() throws Exception {
    try (Reports reports = new Reports(H2)) {
      Task<int[]> waiter =
          reports.startWaiting(
              connection -> {
                try (PreparedStatement insert =
                    connection.prepareStatement("insert into t values (?)")) {
                  for (int i = 0; i < 50_000; i++) {
                    insert.setInt(1, i);
                    insert.addBatch();
                  }
                  return report(insert::executeBatch);
                }
              });
      assertThat(reports.lent()).isOne();
      reports.freeQueue();
      assertThat(waiter.result()).hasSize(50_000);
    }
  }

  @Test
  void aStatementThatHasRunOftenStillGivesItBackAndGetsItsLatestValues() throws Exception {
    try (Reports reports = new Reports(H2)) {
      Task<String> waiter =
          reports.startWaiting(
              connection -> {
                try (PreparedStatement statement =
                    connection.prepareStatement("select concat(?, length(?)) from t")) {
                  statement.setString(1, "first:");
                  for (int i = 0; i <= 5_000; i++) {
                    statement.setString(2, "x".repeat(i));
                    statement.execute();
                  }
                  ResultSet rows = report(statement::executeQuery);
                  return rows.next() ? rows.getString(1) : null;
                }
              });
      assertThat(reports.lent()).isZero();
      reports.freeQueue();
      assertThat(waiter.result()).isEqualTo("first:5000");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL"})
  void arraysAndMetadataOutliveTheConnectionThatMadeThem(Server server) throws Exception {
    try (Reports reports = new Reports(server)) {
      Task<String> waiter =
          reports.startWaiting(
              connection -> {
                DatabaseMetaData metaData = connection.getMetaData();
                Array array = connection.createArrayOf("integer", new Integer[] {1, 2});
                try (PreparedStatement statement =
                    connection.prepareStatement("select n from t where n = any(?)")) {
                  ParameterMetaData parameters = statement.getParameterMetaData();
                  statement.setArray(1, array);
                  report(statement::execute);
                  statement.setArray(1, array);
                  return statement.executeQuery().next()
                      + " "
                      + parameters.getParameterCount()
                      + " "
                      + metaData.getSchemas().next();
                }
              });
      assertThat(reports.lent()).isZero();
      HikariPoolMXBean pool = ((HikariDataSource) reports.pool).getHikariPoolMXBean();
      pool.softEvictConnections();
      reports.freeQueue();
      assertThat(waiter.result()).isEqualTo("true 1 true");
    }
  }

  @Test
  void anArrayThatWasMadeAfterAWaitIsBoundAsItIs() throws Exception {
    try (Reports reports = new Reports(H2)) {
      Task<Boolean> waiter =
          reports.startWaiting(
              connection -> {
                connection.createArrayOf("integer", new Integer[] {1});
                report(connection, LOOKUP);
                Array freed = connection.createArrayOf("integer", new Integer[] {1});
                freed.free();
                try (PreparedStatement statement =
                    connection.prepareStatement("select n from t where n = any(?)")) {
                  statement.setArray(1, freed);
                  return statement.execute();
                }
              });
      reports.freeQueue();
      assertThat(waiter.failure()).hasMessageContaining("already closed");
    }
  }

  @Test
  void aStatementThatCannotBeMadeAgainFailsAndRunsNothing() throws Exception {
    try (Reports reports = new Reports(H2)) {
      Task<Boolean> waiter =
          reports.startWaiting(
              connection -> {
                try (PreparedStatement insert =
                    connection.prepareStatement("insert into t(n) values (?)")) {
                  insert.setInt(1, 2);
                  return report(insert::execute);
                }
              });
      reports.database.execute("alter table t rename column n to m");
      reports.freeQueue();
      assertThat(waiter.failure()).hasMessageContaining("\"N\" not found");
      assertThat(reports.database.queryLong(LOOKUP)).isOne();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL", "MARIADB"})
  void afterARefusalCleaningUpBorrowsNothingAndTheConnectionStillWorks(Server server)
      throws Exception {
    try (Reports reports = new Reports(server, "queue.reports.queue_timeout=20ms")) {
      reports
          .start(
              connection -> {
                String usual = settings(connection);
                int isolation = connection.getTransactionIsolation();
                changeSettings(connection);
                PreparedStatement statement = connection.prepareStatement("select n + ? from t");
                statement.setInt(1, 6);
                statement.setMaxRows(9);
                assertThatThrownBy(() -> report(statement::execute)).isInstanceOf(Refusal.class);

                statement.cancel();
                assertThat((Throwable) statement.getWarnings()).isNull();
                assertThat(statement.getMaxRows() + statement.getQueryTimeout()).isEqualTo(9);
                statement.setMaxRows(0);
                assertThat(statement.isClosed() || connection.isClosed()).isFalse();
                assertThat(statement.getConnection()).isSameAs(connection);
                connection.rollback();
                connection.commit();
                assertThat((Throwable) connection.getWarnings()).isNull();
                connection.clearWarnings();
                assertThat(connection.getAutoCommit()).isFalse();
                connection.setAutoCommit(true);
                connection.setReadOnly(false);
                connection.setTransactionIsolation(isolation);
                connection.setNetworkTimeout(Runnable::run, 0);
                assertThat(reports.lent()).isZero();

                ResultSet rows = statement.executeQuery();
                assertThat(rows.next() ? rows.getInt(1) : 0).isEqualTo(7);
                assertThat(statement.getMaxRows()).isZero();
                assertThat(settings(connection)).isEqualTo(usual);
                return null;
              })
          .result();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"cancel", "close", "abort"})
  void aWaiterThatIsEndedFromAnotherThreadLeavesTheWholePoolToOthers(String how) throws Exception {
    try (Reports reports = new Reports(POSTGRESQL, url -> Brand.HIKARI.create(url, 1))) {
      CompletableFuture<Statement> made = new CompletableFuture<>();
      Task<Boolean> waiter =
          reports.startWaiting(
              connection -> {
                made.complete(connection.createStatement());
                return report(() -> made.get().execute(LOOKUP));
              });
      Connection connection = made.get().getConnection();
      switch (how) {
        case "cancel" -> made.get().cancel();
        case "close" -> connection.close();
        default -> connection.abort(Runnable::run);
      }
      assertThat(waiter.failure()).hasFieldOrPropertyWithValue("SQLState", "57014");
      assertThatThrownBy(connection::createStatement)
          .hasFieldOrPropertyWithValue("SQLState", "08003");
      assertThat(reports.start(next -> query(next, LOOKUP)).result()).isEqualTo("1");
    }
  }

  @Test
  void aThreadThatUsesTheConnectionMeanwhileSharesItWithTheWaiter() throws Exception {
    try (Reports reports = new Reports(MARIADB)) {
      CompletableFuture<Connection> shared = new CompletableFuture<>();
      Task<String> waiter =
          reports.startWaiting(
              connection -> {
                shared.complete(connection);
                return report(connection, "select @tenant from t");
              });
      query(shared.get(), "set @tenant = 'north'");
      reports.freeQueue();
      assertThat(waiter.result()).isEqualTo("north");
    }
  }

  @Test
  void oneConnectionIsKeptForWaitersAndEachOfThemGetsItInTurn() throws Exception {
    ReentrantLock cache = new ReentrantLock();
    Reports.Use<String> readCache =
        connection -> {
          cache.lock();
          try {
            return query(connection, LOOKUP);
          } finally {
            cache.unlock();
          }
        };
    try (Reports reports = new Reports(POSTGRESQL)) {
      List<Task<String>> all = new ArrayList<>();
      all.add(
          reports.startWaiting(
              connection -> report(connection, LOOKUP) + readCache.on(connection)));
      all.add(reports.startWaiting(connection -> report(() -> readCache.on(connection))));
      for (int i = 0; i < 4; i++) {
        all.add(reports.start(readCache));
      }
      Task.until(
          "two had connections, and two waited",
          () -> cache.getQueueLength() == 2 && reports.queues.engine().pendingCheckouts() == 2);

      reports.freeQueue();
      assertThat(all).extracting(Task::result).containsExactly("11", "1", "1", "1", "1", "1");
    }
  }

  @ParameterizedTest
  @MethodSource(EVERY_POOL)
  void oneThatFoundItsTenantSetDoesNotGoOnWithAnothers(Server server, Brand brand)
      throws Exception {
    String read =
        server == POSTGRESQL
            ? "select coalesce(current_setting('app.tenant', true), 'none')"
            : "select coalesce(@tenant, 'none') from t";
    String set = server == POSTGRESQL ? "set app.tenant = 'south'" : "set @tenant = 'south'";
    try (Reports reports = new Reports(server, url -> brand.create(url, 2))) {
      Reports.Use<List<String>> readTwice =
          connection ->
              List.of(Rig.query(connection, read), report(connection, read + " where 1 = 1"));
      Task<List<String>> early = reports.startWaiting(readTwice);
      Task.until("it gave back", () -> reports.lent() == 0);
      try (Connection spare = reports.pool.getConnection();
          Connection other = reports.source.getConnection()) {
        Rig.query(other, set);
        Rig.query(spare, LOOKUP);
      }
      Task<List<String>> late = reports.startWaiting(readTwice);
      assertThat(reports.queues.engine().limits())
          .filteredOn(limit -> limit.reach() == Limit.Reach.PHYSICAL)
          .singleElement()
          .returns(1L, Limit::used);
      reports.freeQueue();
      assertThat(List.of(early.result(), late.result())).containsOnly(List.of("none", "none"));
    }
  }

  @Test
  void oneThatReadItsSchemaKeepsItsConnectionOnceABorrowerHasSetOne() throws Exception {
    try (Reports reports = new Reports(H2)) {
      try (Connection other = reports.source.getConnection()) {
        other.setSchema("PUBLIC");
      }
      Task<String> waiter =
          reports.startWaiting(connection -> connection.getSchema() + report(connection, LOOKUP));
      assertThat(reports.lent()).isOne();
      reports.freeQueue();
      assertThat(waiter.result()).isEqualTo("PUBLIC1");
    }
  }

  @Test
  void aThreadThatHoldsAConnectionMayTakeTheKeptOne() throws Exception {
    try (Reports reports = new Reports(H2, url -> Brand.HIKARI.create(url, 2))) {
      Task<String> waiter = reports.startWaiting(connection -> report(connection, LOOKUP));
      Task<String> nested =
          reports.start(
              outer -> {
                try (Connection inner = reports.source.getConnection()) {
                  return Rig.query(inner, LOOKUP);
                }
              });
      assertThat(nested.result()).isEqualTo("1");
      reports.freeQueue();
      assertThat(waiter.result()).isEqualTo("1");
    }
  }

  @Test
  void nothingIsKeptForAConnectionThatWasDroppedAfterARefusal() throws Exception {
    try (Reports reports =
        new Reports(H2, url -> Brand.DBCP.create(url, 1), "queue.reports.queue_timeout=20ms")) {
      assertThatThrownBy(() -> report(reports.source.getConnection(), LOOKUP))
          .isInstanceOf(Refusal.class);
      Task<String> next = reports.start(connection -> Rig.query(connection, LOOKUP));
      Task.until(
          "the next got the connection",
          () -> {
            System.gc();
            return next.isDone();
          });
      assertThat(next.result()).isEqualTo("1");
    }
  }

  @Test
  void afterARefusalTheDriverStillJudgesABadSetting() throws Exception {
    try (Reports reports = new Reports(POSTGRESQL, "queue.reports.queue_timeout=20ms");
        Connection connection = reports.source.getConnection()) {
      assertThatThrownBy(() -> report(connection, LOOKUP)).isInstanceOf(Refusal.class);
      assertThatThrownBy(() -> connection.setNetworkTimeout(Runnable::run, -1))
          .hasMessageContaining("greater than or equal to 0");
      assertThat(Rig.query(connection, LOOKUP)).isEqualTo("1");
    }
  }
}
