package io.sluice.transparency;

import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.MARIADB;
import static io.sluice.servers.Server.MYSQL;
import static io.sluice.servers.Server.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Cases that generated sequences seldom reach, or cannot see. */
class LazyStateTest {
  private static String first(PreparedStatement statement) throws SQLException {
    ResultSet rows = statement.executeQuery();
    return rows.next() ? rows.getString(1) : null;
  }

  @Test
  void anUnsupportedSetterFailsOnTimeAndNeitherKindKeepsAConnection() throws Exception {
    try (Rig rig = new Rig(POSTGRESQL, Way.DATA_SOURCE);
        Connection connection = rig.connect();
        PreparedStatement statement = connection.prepareStatement("select ?::text")) {
      assertThatThrownBy(() -> statement.setObject(1, Instant.EPOCH))
          .hasMessageContaining("java.time.Instant");
      statement.setObject(1, LocalDate.of(2000, 1, 1));
      assertThat(rig.pool.getHikariPoolMXBean().getActiveConnections()).isZero();
      rig.pool.setMaximumPoolSize(1);
      try (Connection onlyOne = rig.pool.getConnection()) {
        statement.setObject(1, LocalDate.of(2001, 2, 3));
      }
      assertThat(first(statement)).isEqualTo("2001-02-03");
    }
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
  void aConnectionThatIsBorrowedForAQuestionKeepsItsSchema() throws Exception {
    try (Rig rig = new Rig(H2, Way.DATA_SOURCE)) {
      rig.database.execute("create schema shop");
      rig.pool.setMaximumPoolSize(1);
      try (Connection connection = rig.connect()) {
        connection.setSchema("SHOP");
        assertThat(connection.isValid(0)).isTrue();
      }
      assertThat(rig.query("select current_schema")).isEqualTo("PUBLIC");
    }
  }

  @Test
  void aMissingSchemaFailsEveryStatementUntilAnotherIsSet() throws Exception {
    try (Rig rig = new Rig(H2, Way.DATA_SOURCE);
        Connection connection = rig.connect()) {
      connection.setSchema("MISSING");
      Statement later = connection.createStatement();
      for (int i = 0; i < 2; i++) {
        assertThatThrownBy(() -> later.execute("select 1")).hasMessageContaining("MISSING");
      }
      connection.setSchema("PUBLIC");
      assertThat(later.execute("select 1")).isTrue();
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
}
