package io.sluice;

import static io.sluice.servers.Server.H2;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariConfigMXBean;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.DriverDataSource;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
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
  void onlyTheOutermostOfTwoWrappersManagesACheckout() throws Exception {
    try (Rig rig = rig(H2)) {
      DataSource inner = SluiceDataSource.wrap(rig.pool, rig.settings);
      Class<?>[] types = {DataSource.class};
      var between =
          (DataSource)
              Proxy.newProxyInstance(
                  getClass().getClassLoader(),
                  types,
                  (proxy, method, arguments) -> method.invoke(inner, arguments));
      Rig.Gate gate = rig.gate();
      try (Connection connection = SluiceDataSource.wrap(between, rig.settings).getConnection()) {
        Task<String> report = Task.start(() -> Rig.query(connection, gate.sql));
        Task.until("it ran", () -> rig.isRunning(1));
        assertThat(rig.engine().executions()).hasSize(1);
        assertThat(rig.running("reports")).isEqualTo(1);
        gate.open();
        report.result();
      }
    }
  }
}
