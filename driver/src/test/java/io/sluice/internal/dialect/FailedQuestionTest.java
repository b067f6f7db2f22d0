package io.sluice.internal.dialect;

import static io.sluice.servers.Server.POSTGRESQL;
import static io.sluice.testing.Rig.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.testing.Rig;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A server that passes for PostgreSQL, and does not take Sluice's questions as that does. */
class FailedQuestionTest {
  private static final String REPORT = "select count(*) from t";

  private static Rig rig(String... more) throws Exception {
    String queue = "queue.pg_default.active_statements=1\ndeadlock_timeout=20ms\n";
    Rig rig = new Rig(POSTGRESQL, Way.URL, queue + String.join("\n", more));
    rig.database.execute("create table t (n int)");
    return rig;
  }

  private static Connection connect(Rig rig, Relay relay) throws SQLException {
    Connection connection =
        DriverManager.getConnection(
            relay.url.replace("jdbc:", "jdbc:sluice:") + "&sluice.config=" + rig.settings);
    connection.setAutoCommit(false);
    return connection;
  }

  @ParameterizedTest
  @CsvSource({
    "SAVEPOINT, NO_SUCH_X", // As Redshift.
    "ROLLBACK TO, 'SAVEPOINT  '", // As CockroachDB, which leaves the transaction read-only.
    "pg_locks, no_locks",
    "FORMAT JSON, FORMAT NONE"
  })
  void aTransactionIsCommittedWhole(String sent, String received) throws Exception {
    try (Rig rig = rig("queue.pg_default.max_cost=1e9");
        Relay relay = new Relay(rig.database, false)) {
      relay.rewrite = text -> text.replace(sent, received);
      try (Connection connection = connect(rig, relay)) {
        query(connection, "insert into t values (1)");
        rig.submit(rig.gate().sql);

        assertThat(query(connection, REPORT)).isEqualTo("1");
        query(connection, "insert into t values (2)");
        connection.commit();
      }
      assertThat(rig.database.queryLong(REPORT)).isEqualTo(2);
    }
  }

  @Test
  void withNoLimitTheServerSeesNothingOfSluices() throws Exception {
    try (Rig rig = new Rig(POSTGRESQL, Way.URL);
        Relay relay = new Relay(rig.database, false);
        Connection connection = connect(rig, relay)) {
      relay.connection.setAutoCommit(false);
      relay.roundTrips.set(0);

      query(connection, "select count(*) from pg_am");
      int trips = relay.roundTrips.getAndSet(0);

      query(relay.connection, "select count(*) from pg_am");
      assertThat(relay.roundTrips).hasValue(trips);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aTransactionThatAQuestionAbortedCannotBeCommitted(boolean waitsItself) throws Exception {
    try (Rig rig = rig();
        Relay relay = new Relay(rig.database, false);
        Connection connection = connect(rig, relay)) {
      query(connection, "insert into t values (1)");
      rig.submit(rig.gate().sql);
      relay.rewrite = text -> text.replace("SAVEPOINT", "NO_SUCH_X");

      if (waitsItself) {
        assertThatThrownBy(() -> query(connection, REPORT))
            .hasMessageContaining("could not undo a question");
      } else {
        assertThat(rig.query(REPORT)).isEqualTo("0");
      }

      assertThatThrownBy(connection::commit).hasMessageContaining("closed");
    }
  }
}
