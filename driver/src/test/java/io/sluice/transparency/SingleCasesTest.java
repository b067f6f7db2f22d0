package io.sluice.transparency;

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
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Cases that generated sequences seldom reach, or cannot see. */
class SingleCasesTest {
  private static String first(PreparedStatement statement) throws SQLException {
    ResultSet rows = statement.executeQuery();
    return rows.next() ? rows.getString(1) : null;
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSchemaSurvivesARollbackOnlyIfItWasCommitted(boolean committed) throws Exception {
    try (Rig rig = new Rig(POSTGRESQL, Way.DATA_SOURCE)) {
      rig.database.execute("create schema shop");
      rig.pool.setAutoCommit(false);
      try (Connection connection = rig.connect()) {
        connection.setSchema("shop");
        if (committed) {
          connection.commit();
        }
        assertThat(Rig.query(connection, "select current_schema")).isEqualTo("shop");
        connection.rollback();
        assertThat(Rig.query(connection, "select current_schema"))
            .isEqualTo(committed ? "shop" : "public");
      }
    }
  }

  @Test
  void aStatementKeepsTheSchemaInWhichItWasPrepared() throws Exception {
    try (Rig rig = new Rig(H2, Way.DATA_SOURCE);
        Connection connection = rig.connect()) {
      rig.database.execute(
          "create table t as select 'first'",
          "create schema shop",
          "create table shop.t as select 'second'");
      PreparedStatement statement = connection.prepareStatement("select * from t");
      connection.setSchema("SHOP");
      assertThat(first(statement)).isEqualTo("first");
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void anEmptyBatchEndsAResultThatWasNotYetTaken(Way way) throws Exception {
    try (Rig rig = new Rig(H2, way);
        Connection connection = rig.connect();
        PreparedStatement statement = connection.prepareStatement("select 1")) {
      statement.execute();
      statement.executeBatch();
      assertThat(statement.getResultSet()).isNull();
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void askingACostKeepsASavepointThatIsAllOfItsTransaction(Way way) throws Exception {
    for (Server server : List.of(MARIADB, MYSQL)) {
      try (Rig rig = new Rig(server, way, "queue.pg_default.max_cost=1e9", "pool_size=1");
          Connection connection = rig.connect()) {
        rig.database.execute("create table t(x int)");
        connection.setAutoCommit(false);
        Savepoint start = connection.setSavepoint();
        assertThatThrownBy(() -> Rig.query(connection, "select * from missing"))
            .hasMessageContaining("missing");
        Rig.query(connection, "insert into t values (1)");
        connection.rollback(start);
        assertThat(Rig.query(connection, "select count(*) from t")).isEqualTo("0");
      }
    }
  }

  @Test
  void aPoolThatPicksATenantAtEachCheckoutIsAskedThenAndItsSchemaStands() throws Exception {
    ThreadLocal<String> tenant = new ThreadLocal<>();
    try (Rig rig = new Rig(H2, Way.URL);
        HikariDataSource pool =
            new HikariDataSource() {
              @Override
              public Connection getConnection() throws SQLException {
                Connection connection = super.getConnection();
                connection.setSchema(tenant.get());
                return connection;
              }
            }) {
      pool.setJdbcUrl(rig.database.url());
      DataSource source = SluiceDataSource.wrap(pool);
      for (String name : List.of("NORTH", "SOUTH")) {
        rig.database.execute(
            "create schema " + name, "create table " + name + ".who as select '" + name + "'");
        tenant.set(name);
        try (Connection connection = source.getConnection()) {
          tenant.set("PUBLIC");
          assertThat(List.of(connection.getSchema(), Rig.query(connection, "select * from who")))
              .containsOnly(name);
        }
      }
    }
  }

  @Test
  void aClosedPoolRefusesTheCheckoutItself() throws Exception {
    try (Rig rig = new Rig(H2, Way.DATA_SOURCE)) {
      rig.query("select 1");
      rig.pool.close();
      assertThatThrownBy(rig::connect).hasMessageContaining("has been closed");
    }
  }

  /** Derby has no network timeout, and DuckDB refuses to become read-only. */
  @ParameterizedTest
  @ValueSource(
      strings = {"jdbc:derby:memory:one;create=true", "jdbc:duckdb:", "jdbc:hsqldb:mem:one"})
  void aDriverThatLacksSomeSettingAnswersAsOnTheBarePoolEvenAfterAWait(String url)
      throws Exception {
    System.setProperty("derby.stream.error.file", "target/derby.log");
    try (Rig rig = new Rig(H2, Way.URL, "queue.pg_default.active_statements=1");
        HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(url);
      pool.setMaximumPoolSize(1);
      List<String> expected = readOnlyTransaction(pool);
      Rig.Gate gate = rig.gate();
      rig.submit(gate.sql);
      Task<List<String>> wrapped =
          Task.start(() -> readOnlyTransaction(SluiceDataSource.wrap(pool, rig.settings)));
      rig.awaitWaiting(1);
      gate.open();
      assertThat(wrapped.result()).isEqualTo(expected).contains("[7]");
    }
  }

  /** As Spring does, it shrugs off a refusal of read-only. */
  private static List<String> readOnlyTransaction(DataSource source) throws SQLException {
    try (Connection connection = source.getConnection()) {
      String readOnly =
          Outcome.of(
              () -> {
                connection.setReadOnly(true);
                return connection.isReadOnly();
              });
      connection.setAutoCommit(false);
      String rows =
          Outcome.of(() -> Rig.query(connection, "select max(n) from (values (7)) as t(n)"));
      connection.commit();
      return List.of(readOnly, rows);
    }
  }
}
