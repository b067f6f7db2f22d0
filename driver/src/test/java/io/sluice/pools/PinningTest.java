package io.sluice.pools;

import static io.sluice.pools.Reports.LOOKUP;
import static io.sluice.pools.Reports.report;
import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.MARIADB;
import static io.sluice.servers.Server.POSTGRESQL;
import static io.sluice.testing.Rig.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import com.alibaba.druid.pool.DruidDataSource;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.ProxyConnection;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.AgroalPoolInterceptor;
import io.sluice.internal.admission.Limit;
import io.sluice.servers.Server;
import io.sluice.testing.Task;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.MethodSource;

/** When a statement that waits holds a connection, and when it holds none. */
class PinningTest {
  private static final List<Server> SERVERS = List.of(H2, POSTGRESQL, MARIADB);

  /** Something that an application does before its report. */
  interface Before {
    void on(Connection connection) throws Exception;
  }

  private static Stream<Arguments> on(List<Server> servers, String name, Before before) {
    return servers.stream().map(server -> Arguments.of(server, named(name, before)));
  }

  private static Stream<Arguments> after(Server server, String... texts) {
    return Stream.of(texts).flatMap(sql -> on(List.of(server), sql, c -> query(c, sql)));
  }

  @SafeVarargs
  private static Stream<Arguments> all(Stream<Arguments>... parts) {
    return Stream.of(parts).flatMap(part -> part);
  }

  static Stream<Arguments> harmless() {
    return all(
        on(SERVERS, "nothing", c -> {}),
        on(SERVERS, "a lookup", c -> query(c, "select max(n), lower('A') from t where n in (1)")),
        on(SERVERS, "auto-commit off", c -> c.setAutoCommit(false)),
        on(SERVERS, "a committed read", c -> inTransaction(c, LOOKUP).commit()),
        on(SERVERS, "a read that was rolled back", c -> inTransaction(c, LOOKUP).rollback()),
        on(SERVERS, "getters", PinningTest::callGetters),
        on(
            SERVERS,
            "closed metadata rows",
            c -> c.getMetaData().getTables(null, null, "t", null).close()),
        on(SERVERS, "unwrap to Sluice's own", c -> c.unwrap(Connection.class)),
        on(List.of(H2, POSTGRESQL), "an array", c -> c.createArrayOf("int4", new Integer[] {1})),
        on(
            List.of(POSTGRESQL),
            "a past SET LOCAL",
            c -> inTransaction(c, "set local a.b = 1").commit()),
        on(
            List.of(POSTGRESQL),
            "a past local set_config",
            c -> inTransaction(c, "select set_config('a.b', '1', true)").commit()));
  }

  static Stream<Arguments> pinning() {
    return all(
        on(SERVERS, "an open transaction", c -> inTransaction(c, LOOKUP)),
        on(SERVERS, "BEGIN", c -> query(c, "begin")),
        on(List.of(POSTGRESQL), "SET LOCAL", c -> inTransaction(c, "set local a.b = 1")),
        on(
            List.of(POSTGRESQL),
            "a getter that began a transaction",
            PinningTest::getSchemaInTransaction),
        on(SERVERS, "setSchema", c -> c.setSchema(c.getSchema())),
        on(SERVERS, "setCatalog", c -> c.setCatalog(c.getCatalog())),
        on(SERVERS, "setHoldability", c -> c.setHoldability(c.getHoldability())),
        on(
            List.of(POSTGRESQL, MARIADB),
            "setClientInfo",
            c -> c.setClientInfo("ApplicationName", "a")),
        on(SERVERS, "a write", c -> query(c, "update t set n = 1")),
        after(
            H2, "set @tenant = 1", "create local temporary table u(n int)", "select session_id()"),
        after(
            POSTGRESQL,
            "set a.b = 1",
            "select set_config('a.b', '1', false)",
            "listen changes",
            "create temporary table u(n int)"),
        after(
            MARIADB,
            "select @tenant := 1",
            "select last_insert_id(7)",
            "set local sql_mode = ''",
            "create temporary table u(n int)"),
        on(SERVERS, "another statement", Connection::createStatement),
        on(SERVERS, "open metadata rows", c -> c.getMetaData().getTables(null, null, "t", null)),
        on(List.of(H2, MARIADB), "a new LOB", Connection::createBlob),
        on(SERVERS, "a LOB that was read", PinningTest::readClob),
        on(SERVERS, "a past savepoint", PinningTest::useSavepoint),
        on(SERVERS, "the pool's own connection", c -> c.unwrap(ProxyConnection.class)),
        on(SERVERS, "a call from another thread", c -> Task.start(c::getAutoCommit).result()));
  }

  private static Connection inTransaction(Connection connection, String sql) throws SQLException {
    connection.setAutoCommit(false);
    query(connection, sql);
    return connection;
  }

  private static void callGetters(Connection connection) throws SQLException {
    connection.getSchema();
    connection.getCatalog();
    connection.getClientInfo();
    connection.getMetaData().getURL();
    assertThat(connection.isValid(1)).isTrue();
  }

  private static void getSchemaInTransaction(Connection connection) throws SQLException {
    connection.setAutoCommit(false);
    connection.getSchema();
  }

  private static void readClob(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      ResultSet rows = statement.executeQuery("select '1'");
      assertThat(rows.next() ? rows.getClob(1) : null).isNotNull();
    }
  }

  private static void useSavepoint(Connection connection) throws SQLException {
    connection.setAutoCommit(false);
    connection.setSavepoint();
    connection.commit();
  }

  private static void assertHeld(int expected, Reports reports, Reports.Use<String> use)
      throws Exception {
    Task<String> waiter = reports.startWaiting(use);
    Task.until(expected + " were lent", () -> reports.lent() == expected); // c3p0 takes its time.
    reports.freeQueue();
    assertThat(waiter.result()).isEqualTo("1");
  }

  private static void assertHeldAfter(int expected, Server server, Before before) throws Exception {
    try (Reports reports = new Reports(server)) {
      assertHeld(
          expected,
          reports,
          connection -> {
            before.on(connection);
            return report(connection, "select min(n) from t");
          });
    }
  }

  @ParameterizedTest
  @MethodSource("harmless")
  void aWaiterHoldsNoConnectionAfter(Server server, Before before) throws Exception {
    assertHeldAfter(0, server, before);
  }

  @ParameterizedTest
  @MethodSource("pinning")
  void aWaiterKeepsItsConnectionAfter(Server server, Before before) throws Exception {
    assertHeldAfter(1, server, before);
  }

  @ParameterizedTest
  @FieldSource("SERVERS")
  void aThreadThatHoldsAnotherConnectionKeepsBoth(Server server) throws Exception {
    try (Reports reports = new Reports(server)) {
      assertHeld(
          2,
          reports,
          outer -> {
            try (Connection inner = reports.source.getConnection()) {
              return report(inner, LOOKUP);
            }
          });
    }
  }

  @ParameterizedTest
  @FieldSource("SERVERS")
  void aStatementOnAnotherThreadKeepsIt(Server server) throws Exception {
    try (Reports reports = new Reports(server)) {
      assertHeld(1, reports, connection -> Task.start(() -> report(connection, LOOKUP)).result());
    }
  }

  @Test
  void aStatementThatReadsWhatTheLastOneLeftKeepsIt() throws Exception {
    try (Reports reports = new Reports(MARIADB)) {
      assertHeld(
          1,
          reports,
          connection -> {
            query(connection, LOOKUP);
            return report(connection, "select found_rows()");
          });
    }
  }

  /** Sets the one parameter of a report. */
  interface Binding {
    void on(PreparedStatement statement) throws Exception;
  }

  static Stream<Arguments> unrepeatable() {
    Binding stream = statement -> statement.setCharacterStream(1, new StringReader("a"));
    Binding huge = statement -> statement.setString(1, "a".repeat(5 << 20));
    Binding described =
        statement -> {
          statement.setString(1, "a");
          statement.getMetaData();
        };
    return SERVERS.stream()
        .flatMap(
            server ->
                Stream.of(
                        named("a stream", stream),
                        named("5 MB", huge),
                        named("its result's metadata", described))
                    .map(binding -> Arguments.of(server, binding)));
  }

  @ParameterizedTest
  @MethodSource("unrepeatable")
  void aStatementThatCouldNotBeRepeatedKeepsIt(Server server, Binding binding) throws Exception {
    try (Reports reports = new Reports(server)) {
      assertHeld(1, reports, connection -> reportWith(connection, binding));
    }
  }

  @Test
  void aValueThatMariaDbWouldReadOnlyAfterItWasChangedKeepsIt() throws Exception {
    byte[] bytes = {'x'};
    try (Reports reports = new Reports(MARIADB)) {
      assertHeld(
          1,
          reports,
          connection ->
              reportWith(
                  connection,
                  statement -> {
                    statement.setBytes(1, bytes);
                    bytes[0] = 'a';
                  }));
    }
  }

  private static String reportWith(Connection connection, Binding binding) throws Exception {
    String sql = "select count(*) from t where left(concat(?, 'b'), 1) = 'a'";
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      binding.on(statement);
      ResultSet rows = report(statement::executeQuery);
      return rows.next() ? rows.getString(1) : null;
    }
  }

  @Test
  void aStatementThatIsOlderThanTheLimitKeepsIt() throws Exception {
    try (Reports reports = new Reports(H2, "mode=observe")) {
      assertHeld(
          1,
          reports,
          connection -> {
            reports.queues.edit("queue.reports.active_statements=1");
            return report(connection, LOOKUP);
          });
    }
  }

  static Stream<Arguments> everyPool() {
    return SERVERS.stream()
        .flatMap(server -> Stream.of(Brand.values()).map(brand -> Arguments.of(server, brand)));
  }

  @ParameterizedTest
  @MethodSource("everyPool")
  void eachRecognisedPoolTakesItBack(Server server, Brand brand) throws Exception {
    try (Reports reports = new Reports(server, url -> brand.create(url, 3))) {
      assertHeld(0, reports, connection -> report(connection, LOOKUP));
    }
  }

  static Stream<Arguments> poolsWithHooks() {
    Map<String, Pooled.Maker> makers = new LinkedHashMap<>();
    makers.put(
        "a subclass",
        url -> {
          HikariDataSource pool = new HikariDataSource() {};
          pool.setJdbcUrl(url);
          return pool;
        });
    makers.put(
        "a data source around it", url -> Reports.Tracing.around(Brand.HIKARI.create(url, 3)));
    makers.put("a customizer", url -> Brand.C3P0.createWithOwnSql(url, "select 1", "select 1"));
    makers.put(
        "Tomcat's interceptor",
        url -> {
          var pool = (org.apache.tomcat.jdbc.pool.DataSource) Brand.TOMCAT.create(url, 3);
          pool.setJdbcInterceptors("StatementFinalizer");
          return pool;
        });
    makers.put(
        "Tomcat's validator",
        url -> {
          var pool = (org.apache.tomcat.jdbc.pool.DataSource) Brand.TOMCAT.create(url, 3);
          pool.setValidator((connection, action) -> true);
          return pool;
        });
    makers.put(
        "a filter",
        url -> {
          var pool = (DruidDataSource) Brand.DRUID.create(url, 3);
          pool.setFilters("stat");
          return pool;
        });
    makers.put(
        "Agroal's interceptor",
        url -> {
          var pool = (AgroalDataSource) Brand.AGROAL.create(url, 3);
          pool.setPoolInterceptors(List.of(new AgroalPoolInterceptor() {}));
          return pool;
        });
    return makers.entrySet().stream()
        .map(maker -> Arguments.of(named(maker.getKey(), maker.getValue())));
  }

  @ParameterizedTest
  @MethodSource("poolsWithHooks")
  void aPoolThatMayRunCodeAtACheckoutTakesItBackOnlyIfTrusted(Pooled.Maker maker) throws Exception {
    for (Server server : SERVERS) {
      try (Reports reports = new Reports(server, maker)) {
        assertHeld(1, reports, connection -> report(connection, LOOKUP));
      }
    }
    try (Reports reports = new Reports(H2, maker, "pool_release=trusted")) {
      assertHeld(0, reports, connection -> report(connection, LOOKUP));
    }
  }

  @Test
  void poolReleaseCloseNeverGivesItBack() throws Exception {
    try (Reports reports = new Reports(H2, "pool_release=close")) {
      assertHeld(1, reports, connection -> report(connection, LOOKUP));
    }
  }

  @ParameterizedTest
  @FieldSource("SERVERS")
  void aConnectionInAJtaTransactionIsKeptEvenIfTrusted(Server server) throws Exception {
    try (Reports reports = new Reports(server, url -> Jta.pool(url, 2), "pool_release=trusted")) {
      Task<String> waiter =
          Task.start(
              () ->
                  Jta.inTransaction(
                      () -> {
                        try (Connection connection = reports.source.getConnection()) {
                          return report(connection, LOOKUP);
                        }
                      }));
      reports.queues.awaitWaiting(1);
      assertThat(reports.queues.engine().limits())
          .anyMatch(limit -> limit.reach() == Limit.Reach.PHYSICAL && limit.used() == 1);
      reports.freeQueue();
      assertThat(waiter.result()).isEqualTo("1");
    }
  }
}
