package io.sluice.pools;

import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.POSTGRESQL;
import static io.sluice.testing.Rig.query;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.pools.Pooled.Place;
import io.sluice.servers.Server;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code pool_release=transaction}, above a pool of one. */
class ReleaseTest {
  private static final String LOOKUP = "select count(*) from information_schema.schemata";
  private static final String STATE =
      "select concat_ws(' ', current_setting('transaction_isolation'),"
          + " current_setting('transaction_read_only'))";

  private static Pooled pooled(Server server, Brand brand) throws Exception {
    return new Pooled(server, brand, Place.WRAPPER, 1, "pool_release=transaction");
  }

  private static long borrowed(Pooled pooled) {
    return pooled.poolLimits().get(0).used();
  }

  @Test
  void theConnectionGoesBackBetweenTransactionsAndTheSetStays() throws Exception {
    try (Pooled pooled = pooled(H2, Brand.HIKARI);
        Connection connection = pooled.connect()) {
      query(connection, "set query_priority = 7");
      query(connection, LOOKUP);
      assertThat(borrowed(pooled)).isZero();
      connection.setAutoCommit(false);
      query(connection, LOOKUP);
      assertThat(borrowed(pooled)).isOne();
      connection.commit();
      assertThat(borrowed(pooled)).isZero();
      query(connection, LOOKUP);
      connection.rollback();
      assertThat(borrowed(pooled)).isZero();
      assertThat(query(connection, "show query_priority")).isEqualTo("7");
    }
  }

  @Test
  void itStaysWhileAStatementALockOrARawTransactionNeedsIt() throws Exception {
    try (Pooled pooled = pooled(POSTGRESQL, Brand.HIKARI);
        Connection connection = pooled.connect()) {
      try (Statement statement = connection.createStatement()) {
        ResultSet rows = statement.executeQuery(LOOKUP);
        query(connection, LOOKUP);
        assertThat(rows.next()).isTrue();
        assertThat(borrowed(pooled)).isOne();
      }
      query(connection, "select pg_advisory_lock(1)");
      assertThat(borrowed(pooled)).isOne();
      query(connection, "select pg_advisory_unlock(1)");
      assertThat(borrowed(pooled)).isZero();
      query(connection, "begin");
      assertThat(borrowed(pooled)).isOne();
      query(connection, "commit");
      assertThat(borrowed(pooled)).isZero();
    }
  }

  @Test
  void oneWhoseSchemaWasSetIsKeptUntilClose() throws Exception {
    try (Pooled pooled = pooled(POSTGRESQL, Brand.HIKARI);
        Connection connection = pooled.connect()) {
      connection.setSchema("pg_catalog");
      query(connection, LOOKUP);
      assertThat(borrowed(pooled)).isOne();
    }
  }

  @ParameterizedTest
  @EnumSource
  void whatWasSetFollowsTheApplicationAndNotThePooledConnection(Brand brand) throws Exception {
    try (Pooled pooled = pooled(POSTGRESQL, brand);
        Connection connection = pooled.connect()) {
      pooled.rig.database.execute("create table t(n int)");
      connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
      connection.setReadOnly(true);
      connection.setAutoCommit(false);
      for (int i = 1; i <= 2; i++) {
        assertThat(query(connection, STATE)).isEqualTo("serializable on");
        connection.commit();

        assertThat(pooled.query(STATE)).isEqualTo("read committed off");
        pooled.query("insert into t values (1)");
        assertThat(pooled.rig.database.queryLong("select count(*) from t")).isEqualTo(i);
      }
    }
  }
}
