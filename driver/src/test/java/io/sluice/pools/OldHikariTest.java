package io.sluice.pools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Way;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The last HikariCP that closes a connection on a time-out, and the first that does not. */
class OldHikariTest {
  @ParameterizedTest
  @CsvSource({"6.1.0, false", "6.2.0, true"})
  void aTimeoutCostsNoConnection(String version, boolean isTimeoutException) throws Exception {
    try (Rig rig = new Rig(Server.POSTGRESQL, Way.URL, "queue.pg_default.statement_timeout=50ms");
        URLClassLoader loader = loaderOf(version)) {
      Class<?> type = loader.loadClass("com.zaxxer.hikari.HikariDataSource");
      Object pool = type.getConstructor().newInstance();
      type.getMethod("setJdbcUrl", String.class).invoke(pool, rig.database.sluiceUrl(rig.settings));
      type.getMethod("setMaximumPoolSize", int.class).invoke(pool, 1);
      String endless = rig.gate().sql;
      try (AutoCloseable closing = (AutoCloseable) pool;
          Connection connection = ((DataSource) closing).getConnection()) {
        SQLException e =
            catchThrowableOfType(SQLException.class, () -> Rig.query(connection, endless));

        assertThat(e.getSQLState()).isEqualTo("57014");
        assertThat(e instanceof SQLTimeoutException).isEqualTo(isTimeoutException);
        assertThat(Rig.query(connection, "select 1")).isEqualTo("1");
      }
    }
  }

  private static URLClassLoader loaderOf(String version) throws Exception {
    ClassLoader withoutHikari =
        new ClassLoader(OldHikariTest.class.getClassLoader()) {
          @Override
          protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("com.zaxxer.")) {
              throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
          }
        };
    URL jar = Path.of("target/hikari/HikariCP-" + version + ".jar").toUri().toURL();
    return new URLClassLoader(new URL[] {jar}, withoutHikari);
  }
}
