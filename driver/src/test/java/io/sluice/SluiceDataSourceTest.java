package io.sluice;

import static io.sluice.QueueTest.assertRefused;
import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariConfigMXBean;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.DriverDataSource;
import io.sluice.api.Refusal.Reason;
import io.sluice.api.Workload;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.io.StringReader;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SluiceDataSourceTest {
  private static final String[] REPORTS = {
    "queue.reports.active_statements=1", "rule.r.sql_like=%gate(%", "rule.r.queue=reports"
  };
  private static final String LOOKUP = "select count(*) from information_schema.schemata";

  private static Rig rig(Server server) throws Exception {
    return new Rig(server, Way.DATA_SOURCE, REPORTS);
  }

  private static int borrowed(Rig rig) {
    return rig.pool.getHikariPoolMXBean().getActiveConnections();
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL"})
  void thirtyWaitingReportsHoldOneConnection(Server server) throws Exception {
    try (Rig rig = rig(server)) {
      Rig.Gate gate = rig.gate();
      List<Task<Integer>> reports = new ArrayList<>();
      for (int i = 0; i < 30; i++) {
        reports.add(Task.start(() -> transactionalReport(rig, gate.number)));
      }
      rig.awaitWaiting(29);
      Task.until("one ran", () -> rig.isRunning(1));
      assertThat(borrowed(rig)).isEqualTo(1);
      assertThat(rig.query(LOOKUP)).isNotNull();
      gate.open();
      assertThat(reports).allMatch(report -> report.result() == gate.number);
    }
  }

  @Test
  void connectionsThatOneThreadMadeAreEachSeenWhileOthersUseThem() throws Exception {
    try (Rig rig = rig(Server.H2)) {
      Rig.Gate gate = rig.gate();
      List<Task<String>> reports = new ArrayList<>();
      for (int i = 0; i < 5; i++) {
        Connection connection = rig.connect();
        reports.add(
            Task.start(
                () -> {
                  try (connection) {
                    return Rig.query(connection, gate.sql);
                  }
                }));
      }
      rig.awaitWaiting(4);
      assertThat(rig.engine().executions()).hasSize(5);
      try (Rig other = rig(Server.H2)) {
        assertThat(other.engine().executions()).isEmpty();
      }
      gate.open();
      assertThat(reports).allMatch(report -> report.result().equals("" + gate.number));
    }
  }

  @Test
  void aStatementThatTheDriverHasNotSeenWrapsNoOtherKindOfStatement() throws Exception {
    try (Rig rig = rig(Server.H2);
        Connection connection = rig.connect();
        Statement statement = connection.createStatement()) {
      assertThat(statement.isWrapperFor(Statement.class)).isTrue();
      assertThat(borrowed(rig)).isZero();
      assertThat(statement.isWrapperFor(PreparedStatement.class)).isFalse();
    }
  }

  private static int transactionalReport(Rig rig, int gate) throws SQLException {
    try (Connection connection = rig.connect()) {
      connection.setAutoCommit(false);
      connection.setReadOnly(true);
      try (PreparedStatement statement = connection.prepareStatement("select gate(?)")) {
        statement.setInt(1, gate);
        ResultSet rows = statement.executeQuery();
        return rows.next() ? rows.getInt(1) : -1;
      } finally {
        connection.commit();
      }
    }
  }

  @Test
  void whatFrameworksCallBeforeAStatementNeedsNoConnectionAndIsAppliedLater() throws Exception {
    try (Rig rig = rig(POSTGRESQL);
        Connection connection = rig.connect()) {
      rig.database.execute("create schema shop");
      rig.pool.setMaximumPoolSize(1);
      PreparedStatement statement;
      try (Connection onlyOne = rig.pool.getConnection()) {
        assertThat(connection.getAutoCommit()).isTrue();
        assertThat(connection.getTransactionIsolation())
            .isEqualTo(Connection.TRANSACTION_READ_COMMITTED);
        assertThat(connection.getSchema()).isEqualTo("public");
        connection.setAutoCommit(false);
        connection.setSchema("shop");
        connection.commit();
        connection.rollback();
        connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
        connection.setReadOnly(true);
        assertThat(connection.isReadOnly()).isTrue();
        assertThat(connection.getMetaData().supportsBatchUpdates()).isTrue();
        assertThat(connection.getMetaData().getDriverName()).contains("PostgreSQL");
        assertThat((Throwable) connection.getWarnings()).isNull();
        connection.clearWarnings();
        statement =
            connection.prepareStatement(
                "select concat_ws(' ', current_schema, current_setting('transaction_isolation'),"
                    + " current_setting('transaction_read_only'), ?, ?::text) from generate_series(1, 9)");
        statement.setArray(1, connection.createArrayOf("int4", new Integer[] {1, 2}));
        statement.setNull(2, Types.VARCHAR);
        assertThat(statement.getMaxRows()).isZero();
        statement.setMaxRows(1);
        statement.setQueryTimeout(60);
        assertThat(statement.getQueryTimeout()).isEqualTo(60);
        assertThat(statement.isClosed() || connection.isClosed()).isFalse();
        assertThat((Throwable) statement.getWarnings()).isNull();
      }
      ResultSet rows = statement.executeQuery();
      assertThat(rows.next() ? rows.getString(1) : null).isEqualTo("shop serializable on {1,2}");
      assertThat(rows.next()).isFalse();
    }
  }

  @Test
  void aSchemaThatWasReportedIsTheOneThatStatementsGet() throws Exception {
    try (Rig rig = rig(POSTGRESQL)) {
      rig.database.execute("create schema other");
      rig.pool.setMaximumPoolSize(1);
      try (Connection earlier = rig.connect()) {
        earlier.setSchema("other");
        assertThat(Rig.query(earlier, "select current_schema")).isEqualTo("other");
      }
      try (Connection later = rig.connect()) {
        String reported = later.getSchema();
        assertThat(Rig.query(later, "select current_schema")).isEqualTo(reported);
      }
    }
  }

  @Test
  @SuppressWarnings("JavaUtilDate")
  void aParameterKeepsTheValueThatItHadWhenItWasSet() throws Exception {
    try (Rig rig = rig(H2);
        Connection connection = rig.connect()) {
      rig.database.execute("create table t(b varbinary, at timestamp)");
      PreparedStatement insert = connection.prepareStatement("insert into t values (?, ?)");
      byte[] bytes = new byte[1];
      Timestamp time = new Timestamp(0);
      for (int i = 1; i <= 3; i++) {
        bytes[0] = (byte) i;
        time.setTime(i * 1000L);
        insert.setBytes(1, bytes);
        insert.setObject(2, time);
        insert.addBatch();
      }
      assertThat(borrowed(rig)).isZero();
      insert.executeBatch();
      assertThat(Rig.query(connection, "select count(distinct b) + count(distinct at) from t"))
          .isEqualTo("6");
    }
  }

  @Test
  void aReaderBorrowsAndIsReadWhenItIsSet() throws Exception {
    try (Rig rig = rig(H2);
        Connection connection = rig.connect();
        PreparedStatement statement = connection.prepareStatement("select concat(?, ?)")) {
      statement.setString(1, "a");
      try (StringReader reader = new StringReader("b")) {
        statement.setCharacterStream(2, reader);
      }
      assertThat(borrowed(rig)).isEqualTo(1);
      ResultSet rows = statement.executeQuery();
      assertThat(rows.next() ? rows.getString(1) : null).isEqualTo("ab");
    }
  }

  @Test
  void theNextFreeConnectionGoesToTheHighestPriority() throws Exception {
    try (Rig rig = rig(H2)) {
      rig.database.execute("create sequence turn");
      rig.pool.setMaximumPoolSize(1);
      Task<String> low;
      Task<String> high;
      try (Connection holder = rig.connect()) {
        Rig.query(holder, LOOKUP);
        String next = " select next value for turn from system_range(1, 1)";
        low = rig.submit("/*+ query_priority=low */" + next);
        high = rig.submit("/*+ query_priority=high */" + next);
        assertThat(rig.pool.getHikariPoolMXBean().getThreadsAwaitingConnection()).isZero();
      }
      assertThat(List.of(high.result(), low.result())).containsExactly("1", "2");
    }
  }

  @Test
  void aWaiterForAConnectionGivesUpAfterThePoolsOwnTimeout() throws Exception {
    try (Rig rig = rig(H2)) {
      rig.pool.setMaximumPoolSize(1);
      rig.pool.setConnectionTimeout(1000);
      try (Connection holder = rig.connect()) {
        Rig.query(holder, LOOKUP);
        Throwable thrown = rig.submit(LOOKUP).failure();
        assertRefused(thrown, SQLTransientException.class, "57014", Reason.QUEUE_TIMEOUT, false);
        assertThat(thrown).hasMessageContaining("pooled connections (1 of 1 in use)");
      }
    }
  }

  @Test
  void aWaiterThatLackedOnlyAConnectionIsRefusedOnceItLacksRoomInItsQueue() throws Exception {
    try (Rig rig =
        new Rig(
            H2,
            Way.DATA_SOURCE,
            REPORTS[0],
            REPORTS[1],
            REPORTS[2],
            "queue.reports.max_queued=0")) {
      rig.pool.setMaximumPoolSize(1);
      rig.pool.setConnectionTimeout(6000);
      String report = rig.gate().sql;
      Task<String> second;
      try (Connection holder = rig.connect()) {
        Rig.query(holder, LOOKUP);
        rig.submit(report);
        second = rig.submit(report);
        assertThat(rig.waiting()).isEqualTo(2);
      }
      assertRefused(second.failure(), SQLTransientException.class, "53400", Reason.FULL, false);
    }
  }

  @Test
  void aPoolThatCannotConnectFailsWithItsOwnErrorAndLeaksNoSlot() throws Exception {
    try (Rig rig = rig(H2);
        Connection connection = rig.connect()) {
      rig.pool.close();
      assertThat(catchThrowable(() -> Rig.query(connection, LOOKUP)))
          .hasMessageContaining("closed");
      assertThat(connection.isValid(1)).isFalse();
    }
  }

  @Test
  void aSluiceUrlInsideThePoolPassesThroughAndGivesItsSettings() throws Exception {
    try (Rig rig = new Rig(H2, Way.URL, REPORTS);
        HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(rig.database.sluiceUrl(rig.settings));
      pool.setMaximumPoolSize(1);
      SluiceDataSource wrapped = SluiceDataSource.wrap(pool);
      assertThat(wrapped.unwrap(HikariConfigMXBean.class)).isSameAs(pool);
      for (DataSource source : List.of(wrapped, pool)) {
        Rig.Gate gate = rig.gate();
        try (Connection connection = source.getConnection()) {
          Task<String> report = Task.start(() -> Rig.query(connection, gate.sql));
          Task.until("it ran", () -> rig.isRunning(1));
          assertThat(rig.running("reports")).isEqualTo(1);
          gate.open();
          report.result();
        }
      }
    }
  }

  @Test
  void aFloodOfWorkThatIsNeverQueuedDoesNotStarveTheQueues() throws Exception {
    try (Rig rig = rig(H2)) {
      rig.pool.setMaximumPoolSize(1);
      Task<String> queued;
      List<Task<String>> flood = new ArrayList<>();
      try (Connection holder = rig.connect()) {
        Rig.query(holder, LOOKUP);
        queued = rig.submit(LOOKUP);
        for (int i = 0; i < 8; i++) {
          flood.add(
              Task.start(
                  () -> {
                    while (!queued.isDone()) {
                      rig.query("select 1");
                    }
                    return "done";
                  }));
        }
        Task.until(
            "the flood waited",
            () -> rig.pool.getHikariPoolMXBean().getThreadsAwaitingConnection() == 8);
      }
      assertThat(queued.result()).isNotNull();
      flood.forEach(Task::result);
    }
  }

  @Test
  void anotherUsersConnectionTakesNoSecondOneFromThePoolToAskACost() throws Exception {
    try (Rig rig = new Rig(Server.MARIADB, Way.URL, "queue.pg_default.max_cost=1e9")) {
      rig.database.execute("create table t(x int)");
      AtomicInteger borrows = new AtomicInteger();
      DataSource pool =
          new DriverDataSource(rig.database.url(), null, new Properties(), null, null);
      DataSource counted =
          (DataSource)
              Proxy.newProxyInstance(
                  getClass().getClassLoader(),
                  new Class<?>[] {DataSource.class},
                  (proxy, method, arguments) -> {
                    borrows.incrementAndGet();
                    return pool.getConnection();
                  });
      try (Connection connection =
          SluiceDataSource.wrap(counted, rig.settings).getConnection("a", "b")) {
        assertThat(Rig.query(connection, "select count(*) from t")).isEqualTo("0");
      }
      assertThat(borrows).hasValue(1);
    }
  }

  @Test
  void unmanagedWorkStillCountsAgainstThePool() throws Exception {
    try (Rig rig = rig(H2)) {
      rig.pool.setMaximumPoolSize(1);
      Task<String> waiter;
      try (Connection migration = rig.connect()) {
        try (var scope = Workload.unmanaged().open()) {
          Rig.query(migration, LOOKUP);
        }
        waiter = rig.submit(LOOKUP);
        assertThat(rig.waiting()).isEqualTo(1);
      }
      assertThat(waiter.result()).isNotNull();
    }
  }
}
