package io.sluice.internal.dialect;

import static io.sluice.internal.sql.Values.UNSET;
import static io.sluice.servers.Server.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(180)
class PostgresOverridesTest {
  private static final long MEMORY = 37L << 20;
  private static final String KNOBS =
      "select current_setting('work_mem') || ' ' || current_setting('max_parallel_workers_per_gather')";

  private static String during(DialectSession s, long memory, int parallelism, String sql)
      throws SQLException {
    SessionOverrides overrides = s.dialect.applyOverrides(s.own, memory, parallelism);
    boolean succeeded = false;
    try {
      String value = s.value(sql);
      succeeded = true;
      return value;
    } finally {
      overrides.finish(succeeded);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "&preferQueryMode=simple",
        "&autosave=always&cleanupSavepoints=true",
        "&prepareThreshold=-1"
      })
  void settingsHoldForOneStatement(String options) throws SQLException {
    try (DialectSession s = new DialectSession(POSTGRESQL, options)) {
      s.execute("set work_mem = '5MB'");
      assertThat(during(s, MEMORY, 4, KNOBS)).isEqualTo("37MB 3");
      assertThat(s.value(KNOBS)).isEqualTo("5MB 2");
      assertThat(
              s.value(
                  "select source from pg_settings where name = 'max_parallel_workers_per_gather'"))
          .isEqualTo("default");

      s.own.setAutoCommit(false);
      assertThat(during(s, UNSET, 1, KNOBS)).isEqualTo("5MB 0");
      s.execute("set local work_mem = '6MB'");
      assertThat(during(s, MEMORY, UNSET, KNOBS)).isEqualTo("37MB 2");
      assertThat(s.value(KNOBS)).isEqualTo("6MB 2");
      s.own.commit();
      assertThat(s.value(KNOBS)).isEqualTo("5MB 2");
    }
  }

  @ParameterizedTest
  @CsvSource({"true,''", "false,''", "false,&autosave=always"})
  void settingsAreRestoredAfterAnError(boolean autoCommit, String options) throws SQLException {
    try (DialectSession s = new DialectSession(POSTGRESQL, options)) {
      s.own.setAutoCommit(autoCommit);

      assertThatThrownBy(() -> during(s, MEMORY, 4, "select 1 / 0"))
          .hasMessageContaining("division by zero");

      if (!autoCommit && options.isEmpty()) {
        s.own.rollback();
      }
      assertThat(s.value(KNOBS)).isEqualTo("4MB 2");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aConnectionLostAfterTheStatementIsAnErrorOnlyIfItsWorkIsLost(boolean autoCommit)
      throws SQLException {
    try (DialectSession s = new DialectSession(POSTGRESQL)) {
      s.own.setAutoCommit(autoCommit);
      SessionOverrides overrides = s.dialect.applyOverrides(s.own, MEMORY, UNSET);
      String pid = s.value("delete from item where id = 1 returning pg_backend_pid()");
      s.database.execute("select pg_terminate_backend(" + pid + ", 60000)");

      Throwable error = catchThrowable(() -> overrides.finish(true));

      assertThat(error == null).as("%s", error).isEqualTo(autoCommit);
      assertThat(s.database.queryLong("select count(*) from item"))
          .isEqualTo(autoCommit ? 1999 : 2000);
    }
  }

  @Test
  void valuesAreCutToWhatTheServerAccepts() throws SQLException {
    try (DialectSession s = new DialectSession(POSTGRESQL)) {
      assertThat(during(s, 1024, 5000, KNOBS)).isEqualTo("64kB 1024");
      assertThat(during(s, 1L << 50, 1, KNOBS)).isEqualTo("2147483647kB 0");
      assertThat(s.dialect.applyOverrides(s.own, UNSET, UNSET)).isSameAs(SessionOverrides.NONE);
    }
  }

  @Test
  void handingOverFixesNoSnapshot() throws SQLException {
    try (DialectSession s = new DialectSession(POSTGRESQL)) {
      s.own.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      s.own.setAutoCommit(false);

      SessionOverrides overrides = s.dialect.applyOverrides(s.own, MEMORY, 4);
      s.database.execute("delete from item where id = 1");

      assertThat(s.value("select count(*) from item")).isEqualTo("1999");
      overrides.finish(true);
    }
  }

  @Test
  void underAutoCommitAllRowsAreFetchedAndACommitsErrorIsTheStatements() throws SQLException {
    try (DialectSession s = new DialectSession(POSTGRESQL, "&defaultRowFetchSize=10");
        Statement statement = s.own.createStatement()) {
      SessionOverrides overrides = s.dialect.applyOverrides(s.own, MEMORY, 4);
      ResultSet rows = statement.executeQuery("select * from item");
      overrides.finish(true);
      int count = 0;
      while (rows.next()) {
        count++;
      }
      assertThat(count).isEqualTo(2000);

      s.execute("create table late (n int unique deferrable initially deferred)");
      assertThatThrownBy(() -> during(s, MEMORY, 4, "insert into late values (1), (1) returning n"))
          .hasMessageContaining("duplicate key");
    }
  }

  @Test
  void underAutoCommitAPreparedStatementSurvivesAChangeOfSchema() throws SQLException {
    try (DialectSession s = new DialectSession(POSTGRESQL, "&prepareThreshold=1");
        PreparedStatement query = s.own.prepareStatement("select * from item")) {
      query.executeQuery().close();
      s.database.execute("alter table item add extra int");

      SessionOverrides overrides = s.dialect.applyOverrides(s.own, MEMORY, UNSET);

      assertThat(query.executeQuery().getMetaData().getColumnCount()).isEqualTo(4);
      overrides.finish(true);
    }
  }

  @Test
  void behindAPoolerOnlyATransactionIsGivenSettings() throws Exception {
    try (DialectSession s = new DialectSession(POSTGRESQL);
        Relay pooler = new Relay(s.database, true)) {
      assertThat(s.dialect.applyOverrides(pooler.connection, MEMORY, 4))
          .isSameAs(SessionOverrides.NONE);
      assertThat(DialectSession.value(pooler.connection, KNOBS)).isEqualTo("4MB 2");

      pooler.connection.setAutoCommit(false);
      s.dialect.applyOverrides(pooler.connection, MEMORY, 4);
      assertThat(DialectSession.value(pooler.connection, KNOBS)).isEqualTo("37MB 3");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theWorkersOfACachedPlanChangeAndChangeBack(boolean autoCommit) throws SQLException {
    try (DialectSession s = new DialectSession(POSTGRESQL);
        PreparedStatement query = s.own.prepareStatement("select sum(n) from item")) {
      s.execute(
          "alter table item set (parallel_workers = 8)",
          "set parallel_setup_cost = 0; set parallel_tuple_cost = 0",
          "set max_parallel_workers_per_gather = 1",
          // The plan that really ran comes back as a warning.
          "load 'auto_explain'; set auto_explain.log_level = notice",
          "set auto_explain.log_analyze = on; set auto_explain.log_min_duration = 0");
      s.own.setAutoCommit(autoCommit);
      for (int run = 1; run < 10; run++) {
        assertThat(plan(query)).contains("Workers Launched: 1");
      }

      SessionOverrides four = s.dialect.applyOverrides(s.own, UNSET, 4);
      assertThat(plan(query)).contains("Workers Launched: 3");
      four.finish(true);
      SessionOverrides one = s.dialect.applyOverrides(s.own, UNSET, 1);
      assertThat(plan(query)).contains("Seq Scan").doesNotContain("Workers");
      one.finish(true);

      assertThat(plan(query)).contains("Workers Launched: 1");
    }
  }

  private static String plan(PreparedStatement query) throws SQLException {
    query.executeQuery().close();
    // In a transaction, a query ends, and is reported, when the next statement arrives.
    try (Statement next = query.getConnection().createStatement()) {
      next.execute("show work_mem");
      StringBuilder plans = new StringBuilder();
      for (Statement statement : List.of(query, next)) {
        if (statement.getWarnings() != null) {
          statement.getWarnings().forEach(warning -> plans.append(warning.getMessage()));
        }
      }
      return plans.toString();
    }
  }
}
