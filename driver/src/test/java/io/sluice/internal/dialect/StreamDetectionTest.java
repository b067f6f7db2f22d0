package io.sluice.internal.dialect;

import static io.sluice.servers.Server.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.sluice.servers.Server;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(180)
class StreamDetectionTest {
  @ParameterizedTest
  @CsvSource({
    "POSTGRESQL, '', false, 0, false",
    "POSTGRESQL, '', true, 10, false",
    "POSTGRESQL, '', false, 10, true",
    "POSTGRESQL, '', false, 5000, false",
    "POSTGRESQL, &preferQueryMode=simple, false, 10, false",
    "MARIADB, '', true, 0, false",
    "MARIADB, '', true, 10, true",
    "MARIADB, '', true, 5000, false",
    "MYSQL, '', true, 0, false",
    "MYSQL, '', true, 10, false",
    "MYSQL, '', true, -2147483648, true",
    "MYSQL, &useCursorFetch=true, true, 10, true",
    "H2, '', true, 10, false",
    "H2, ;LAZY_QUERY_EXECUTION=true, true, 0, true"
  })
  void rowsStreamOnlyWhileTheServerHoldsSome(
      Server server, String options, boolean autoCommit, int fetchSize, boolean streams)
      throws SQLException {
    try (DialectSession s = new DialectSession(server, options);
        HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(s.database.url() + options);
      pool.setMaximumPoolSize(1);
      for (Connection connection : List.of(s.own, pool.getConnection())) {
        connection.setAutoCommit(autoCommit);
        try (PreparedStatement query = connection.prepareStatement("select * from item")) {
          query.setFetchSize(fetchSize);
          assertThat(s.dialect.streams(query, query.executeQuery(), autoCommit)).isEqualTo(streams);
        }
      }
    }
  }

  @Test
  void postgresStreamsInATransactionOpenedBySql() throws SQLException {
    try (DialectSession s = new DialectSession(POSTGRESQL, "&defaultRowFetchSize=10");
        Statement query = s.own.createStatement()) {
      s.execute("begin");

      assertThat(s.dialect.streams(query, query.executeQuery("select * from item"), true)).isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "POSTGRESQL | '' | 1 | select pg_sleep(case when id > 1000 then 600 else 0 end) from item",
        "MARIADB | '' | 1 | select repeat('x', 1000), sleep(if(id > 1000, 600, 0)) from item order by id",
        "MYSQL | '' | -2147483648 | select repeat('x', 1000), sleep(if(id > 1000, 600, 0)) from item order by id",
        "H2 | ;LAZY_QUERY_EXECUTION=true | 1 | select x from system_range(1, 9e15) where x + 0 < 1000"
      })
  void cancellingEndsAFetchAndLeavesTheConnectionUsable(
      Server server, String options, int fetchSize, String sql) throws Exception {
    try (DialectSession s = new DialectSession(server, options);
        Statement query = s.own.createStatement()) {
      s.own.setAutoCommit(false);
      query.setFetchSize(fetchSize);
      ResultSet rows = query.executeQuery(sql);
      FutureTask<Void> reader =
          new FutureTask<>(
              () -> {
                while (rows.next()) {
                  rows.getString(1);
                }
                return null;
              });
      Thread thread = new Thread(reader);
      thread.start();

      // PostgreSQL forgets a cancel that falls between two fetches.
      while (thread.isAlive()) {
        s.dialect.cancelStream(s.own, query);
        thread.join(200);
      }

      assertThatThrownBy(reader::get).cause().isInstanceOf(SQLException.class);
      rows.close();
      s.own.rollback();
      query.setFetchSize(0);
      assertThat(query.executeQuery("select 1").next()).isTrue();
    }
  }
}
