package io.sluice.faults;

import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.MYSQL;
import static io.sluice.testing.Rig.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.SluiceDataSource;
import io.sluice.api.Refusal;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Way;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Connecting needs nothing optional of a driver, and leaves nothing in the session. */
class DriverSupportTest {
  /** All that the stand-in driver supports. */
  private static final Set<String> BASIC =
      Set.of(
          """
          getMetaData createStatement execute getResultSet next getString close isClosed
          equals hashCode toString"""
              .split("\\s"));

  /** How Hive's driver, jTDS and others refuse a call. */
  static Stream<Supplier<Throwable>> refusals() {
    return Stream.of(
        () -> new SQLException("Method not supported"),
        SQLFeatureNotSupportedException::new,
        UnsupportedOperationException::new,
        AbstractMethodError::new);
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    ClassLoader loader = DriverSupportTest.class.getClassLoader();
    return type.cast(Proxy.newProxyInstance(loader, new Class<?>[] {type}, handler));
  }

  private static <T> T basic(Class<T> type, Object real, Supplier<Throwable> refusal) {
    return proxy(
        type,
        (proxy, method, arguments) -> {
          if (!BASIC.contains(method.getName())) {
            throw refusal.get();
          }
          try {
            Object result = method.invoke(real, arguments);
            Class<?> returned = method.getReturnType();
            return Set.of(DatabaseMetaData.class, Statement.class, ResultSet.class)
                    .contains(returned)
                ? basic(returned, result, refusal)
                : result;
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        });
  }

  @ParameterizedTest
  @MethodSource("refusals")
  void aDriverWithOnlyTheBasicCallsIsQueued(Supplier<Throwable> refusal) throws Exception {
    try (Rig rig = new Rig(H2, Way.URL, "rule.r.sql_like=%forbidden%", "rule.r.reject=No")) {
      InvocationHandler connector =
          (proxy, method, arguments) ->
              switch (method.getName()) {
                case "acceptsURL" -> arguments[0].toString().startsWith("jdbc:basic:");
                case "connect" ->
                    arguments[0].toString().startsWith("jdbc:basic:")
                        ? basic(Connection.class, rig.database.connect(), refusal)
                        : null;
                case "getConnection" -> basic(Connection.class, rig.database.connect(), refusal);
                case "toString" -> "basic";
                default -> throw refusal.get();
              };
      Driver driver = proxy(Driver.class, connector);
      DataSource wrapped = SluiceDataSource.wrap(proxy(DataSource.class, connector), rig.settings);
      DriverManager.registerDriver(driver);
      try (Connection byUrl =
              DriverManager.getConnection("jdbc:sluice:basic://x;sluice.config=" + rig.settings);
          Connection pooled = wrapped.getConnection();
          Connection asUser = wrapped.getConnection("user", "password")) {
        for (Connection connection : new Connection[] {byUrl, pooled, asUser}) {
          assertThat(query(connection, "select sum(x) from system_range(1, 3)")).isEqualTo("6");
          assertThat(catchThrowable(() -> query(connection, "select * from forbidden")))
              .isInstanceOf(Refusal.class);
        }
      } finally {
        DriverManager.deregisterDriver(driver);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void theFirstStatementFindsWhatItWouldWithTheBareDriver(Server server) throws Exception {
    String left = "select concat_ws(' ', row_count(), @@warning_count)";
    for (Way way : Way.values()) {
      try (Rig rig = new Rig(server, way);
          Connection bare = rig.database.connect()) {
        assertThat(rig.query(left)).isEqualTo(query(bare, left));
      }
    }
  }

  @Test
  void aUserWhosePasswordHasExpiredCanConnectAndChangeIt() throws Exception {
    try (Rig rig = new Rig(MYSQL, Way.URL)) {
      String url = rig.database.asNewUser("expired").sluiceUrl(rig.settings);
      rig.database.execute("alter user expired password expire");
      try (Connection connection =
          DriverManager.getConnection(
              url + "&disconnectOnExpiredPasswords=false&useLocalSessionState=true")) {
        assertThat(query(connection, "alter user user() identified by 'new'")).isEqualTo("0");
      } finally {
        rig.database.execute("drop user expired");
      }
    }
  }
}
