package io.sluice.internal.dialect;

import static io.sluice.servers.Server.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.internal.config.Type;
import io.sluice.internal.dialect.DialectSession.Asked;
import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import java.net.URL;
import java.net.URLClassLoader;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DialectsTest {
  @ParameterizedTest
  @EnumSource
  void theDatabaseNamesItsDialectAndItsUser(Server server) throws SQLException {
    try (TestDatabase database = server.newDatabase();
        Connection connection = database.asNewUser("analyst").connect()) {
      Dialect dialect = Dialects.named(ServerType.of(connection).dialect());

      assertThat(ServerType.of(connection).dialect().name()).isEqualTo(server.name());
      assertThat(dialect.canEstimate()).isTrue();
      assertThat(dialect.authenticatedUser(connection)).isEqualToIgnoringCase("analyst");
      assertThat(Dialects.named(Type.DIALECT.parse(" Generic")).canEstimate()).isFalse();
    }
  }

  @Test
  void anUnknownNameIsRefusedWithTheKnownOnes() {
    assertThatThrownBy(() -> Type.DIALECT.parse("db2"))
        .hasMessageStartingWith("expected postgresql, mysql, mariadb, h2, sqlserver, oracle");
  }

  @Test
  void aDriverInAnotherClassLoaderIsUnderstood() throws Exception {
    URL jar = org.postgresql.Driver.class.getProtectionDomain().getCodeSource().getLocation();
    try (DialectSession s = new DialectSession(POSTGRESQL);
        URLClassLoader loader =
            new URLClassLoader(new URL[] {jar}, ClassLoader.getPlatformClassLoader())) {
      Class<?> type = loader.loadClass("org.postgresql.Driver");
      Driver driver = (Driver) type.getConstructor().newInstance();
      try (Connection foreign = driver.connect(s.database.url(), new Properties())) {
        String sql = "select * from item";
        double cost = s.cost(sql);

        assertThat(s.dialect.estimate(new Asked(sql, new Object[0], false, foreign, null)))
            .hasValue(cost);
      } finally {
        type.getMethod("deregister").invoke(null);
      }
    }
  }
}
