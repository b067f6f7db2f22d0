package io.sluice.internal.dialect;

import static io.sluice.servers.Server.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.internal.dialect.DialectSession.Asked;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Asking PostgreSQL for a cost, or who waits for a lock, leaves no trace. */
@Timeout(180)
class PostgresQuestionTest {
  @Test
  void aCostTakesOneRoundTripOnEveryRun() throws Exception {
    try (DialectSession s = new DialectSession(POSTGRESQL);
        Relay relay = new Relay(s.database, false)) {
      for (boolean inTransaction : new boolean[] {false, true}) {
        relay.connection.setAutoCommit(!inTransaction);
        DialectSession.value(relay.connection, "select 1");
        relay.roundTrips.set(0);
        for (int run = 0; run < 10; run++) {
          ExplainRequest question =
              new Asked(
                  "select * from item where id = ?",
                  new Object[] {run},
                  inTransaction,
                  relay.connection,
                  null);
          assertThat(s.dialect.estimate(question)).isPresent();
        }
        assertThat(relay.roundTrips).hasValue(10);
      }
    }
  }

  @Test
  void anAbortedTransactionStaysAborted() throws SQLException {
    try (DialectSession s = new DialectSession(POSTGRESQL)) {
      s.beginAndWrite();
      assertThatThrownBy(() -> s.execute("select 1 / 0")).hasMessageContaining("division by zero");

      assertThat(s.estimate("select * from item")).isEmpty();
      assertThat(s.dialect.blocksAnyone(s.own, true)).isEqualTo(Blocking.UNKNOWN);
      assertThat(s.dialect.applyOverrides(s.own, 1 << 20, 2)).isSameAs(SessionOverrides.NONE);

      assertThatThrownBy(() -> s.execute("select 1"))
          .hasMessageContaining("transaction is aborted")
          .cause()
          .hasMessageContaining("division by zero");
    }
  }

  @Test
  void aTransactionOpenedBySqlSurvivesWithItsSettingsAndTemporaryTables() throws SQLException {
    try (DialectSession s = new DialectSession(POSTGRESQL)) {
      s.execute(
          "begin", "set local statement_timeout = '77s'", "create temp table mine as select 1 n");
      s.inTransaction = true;

      assertThat(s.estimate("select * from mine, item")).isPresent();
      assertThat(s.dialect.blocksAnyone(s.own, true)).isEqualTo(Blocking.NO);

      assertThat(s.value("show statement_timeout")).isEqualTo("77s");
      assertThat(s.value("select count(*) from pg_locks where relation = 'item'::regclass"))
          .isEqualTo("0");
      s.execute("insert into mine values (2)", "rollback");
      assertThat(s.value("select to_regclass('mine')")).isNull();
    }
  }

  @Test
  void aSerializableTransactionThatHasNotReadYetGetsNoSnapshot() throws SQLException {
    try (DialectSession s = new DialectSession(POSTGRESQL)) {
      s.execute("create schema \"it's?\"", "create table \"it's?\".only_here (n int)");
      s.execute("begin isolation level serializable", "set local search_path = \"it's?\"");

      assertThat(s.estimate("select * from only_here where n = ?", 1)).isPresent();
      assertThat(s.dialect.blocksAnyone(s.own, false)).isEqualTo(Blocking.UNKNOWN);

      s.execute("set transaction isolation level repeatable read");
      assertThat(DialectSession.value(s.side, "show search_path")).doesNotContain("it's");
    }
  }

  @Test
  void aReadOnlyTransactionStaysReadOnly() throws SQLException {
    try (DialectSession s = new DialectSession(POSTGRESQL)) {
      s.own.setReadOnly(true);
      s.own.setAutoCommit(false);

      assertThat(s.estimate("delete from item")).isPresent();

      assertThatThrownBy(() -> s.execute("delete from item")).hasMessageContaining("read-only");
    }
  }

  @Test
  void aFunctionThatThePlannerCallsCannotAdvanceASequence() throws SQLException {
    try (DialectSession s = new DialectSession(POSTGRESQL)) {
      s.execute(
          "create sequence ticket",
          "create function take() returns bigint immutable language plpgsql as $$ begin return nextval('ticket'); end $$");

      assertThat(s.estimate("select * from item where id = take()")).isEmpty();

      assertThat(s.value("select nextval('ticket')")).isEqualTo("1");
    }
  }

  @Test
  void anOpenCursorReadsOn() throws SQLException {
    try (DialectSession s = new DialectSession(POSTGRESQL, "&defaultRowFetchSize=1");
        Statement statement = s.own.createStatement()) {
      s.beginAndWrite();
      ResultSet rows = statement.executeQuery("select id from item where id <= 3 order by id");
      List<Integer> ids = new ArrayList<>();
      while (rows.next()) {
        s.cost("select * from item");
        ids.add(rows.getInt(1));
      }
      assertThat(ids).containsExactly(1, 2, 3);
    }
  }

  @Test
  void theDriversOwnSavepointsStillWorkAfterwards() throws SQLException {
    try (DialectSession s = new DialectSession(POSTGRESQL, "&autosave=always")) {
      s.beginAndWrite();
      s.cost("select * from item");

      assertThatThrownBy(() -> s.execute("select 1 / 0")).isInstanceOf(SQLException.class);
      assertThat(s.value("select n from item where id = 1")).isEqualTo("100");
    }
  }

  @Test
  void aLostConnectionIsReportedWithTheDatabasesOwnError() throws SQLException {
    try (DialectSession s = new DialectSession(POSTGRESQL)) {
      s.database.execute(
          "select pg_terminate_backend(" + s.value("select pg_backend_pid()") + ", 60000)");

      assertThatThrownBy(() -> s.estimate("select * from item"))
          .isInstanceOfSatisfying(
              SQLException.class, e -> assertThat(e.getSQLState()).isIn("57P01", "08006"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "&preferQueryMode=simple", "&prepareThreshold=-1"})
  void aPlanMayBeLargerThanTheResultBufferAndAResultMayNot(String options) throws SQLException {
    try (DialectSession s = new DialectSession(POSTGRESQL, "&maxResultBuffer=300" + options)) {
      assertThat(s.estimate("select * from item a join item b using (n)")).isPresent();

      assertThat(s.value("select count(*) from item")).isEqualTo("2000");
      assertThatThrownBy(() -> s.execute("select * from item")).hasMessageContaining("exceeded");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "true, update item set n = 1 where id = 1, update item set n = 2 where id = 1",
    "true, select count(*) from item, alter table item add extra int",
    "false, select pg_advisory_lock(1), select pg_advisory_lock(1)"
  })
  void anUnprivilegedHolderLearnsThatItBlocksSomeone(
      boolean inTransaction, String hold, String want) throws Exception {
    try (DialectSession s = new DialectSession(POSTGRESQL)) {
      FutureTask<Void> victim;
      try (Connection holder = s.database.asNewUser("holder").connect();
          Statement statement = holder.createStatement()) {
        holder.setAutoCommit(!inTransaction);
        statement.execute(hold);
        assertThat(s.dialect.blocksAnyone(holder, inTransaction)).isEqualTo(Blocking.NO);

        victim = s.startBlocked(want);

        assertThat(s.dialect.blocksAnyone(holder, inTransaction)).isEqualTo(Blocking.YES);
        assertThat(s.dialect.blocksAnyone(s.side, false)).isEqualTo(Blocking.NO);
      }
      victim.get();
    }
  }
}
