package io.sluice.transparency;

import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.MARIADB;
import static io.sluice.servers.Server.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.api.Refusal;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Way;
import java.sql.Array;
import java.sql.Blob;
import java.sql.CallableStatement;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.JDBCType;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Types;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.postgresql.PGConnection;
import org.postgresql.PGStatement;

/** The faults that JDBC wrappers are known for, against real drivers. */
class WrapperTest {
  private static final String[] ONE = {
    "queue.pg_default.active_statements=1", "queue.pg_default.max_queued=0"
  };

  static Stream<Arguments> everywhere() {
    return Rig.cases(H2, POSTGRESQL, MARIADB);
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void everyPathLeadsBackToTheSameWrappers(Server server, Way way) throws Exception {
    try (Rig rig = new Rig(server, way, ONE);
        Connection connection = rig.connect();
        Statement statement = connection.createStatement()) {
      assertThat(statement.getConnection()).isSameAs(connection);
      assertThat(connection.getMetaData().getConnection()).isSameAs(connection);
      statement.execute("create table t(n serial primary key, x int)");
      assertThat(statement.getResultSet()).isNull();
      statement.executeUpdate("insert into t(x) values (1)", Statement.RETURN_GENERATED_KEYS);
      Statement ofKeys = statement.getGeneratedKeys().getStatement();
      assertThat(ofKeys == null || ofKeys == statement).isTrue();
      assertThat(statement.execute("select x from t")).isTrue();
      ResultSet rows = statement.getResultSet();
      assertThat(statement.getResultSet()).isSameAs(rows);
      assertThat(rows.getStatement()).isSameAs(statement);
      assertThat(statement.getMoreResults()).isFalse();
      assertThat(statement.getResultSet()).isNull();
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void theStatementsOfMetadataAndOfARefCursorGoThroughSluice(Way way) throws Exception {
    try (Rig rig = new Rig(POSTGRESQL, way, "rule.r.table=pg_class", "rule.r.reject=no");
        Connection connection = rig.connect()) {
      rig.database.execute(
          "create function cursor_of() returns refcursor language plpgsql as"
              + " 'declare c refcursor; begin open c for select 42; return c; end'");
      connection.setAutoCommit(false);
      CallableStatement call = connection.prepareCall("{? = call cursor_of()}");
      call.registerOutParameter(1, Types.REF_CURSOR);
      call.execute();
      ResultSet cursor = (ResultSet) call.getObject(1);
      assertThat(call.getObject(1)).isSameAs(cursor);
      assertThat(cursor.next() ? cursor.getInt(1) : 0).isEqualTo(42);
      ResultSet outer = connection.createStatement().executeQuery("select cursor_of()");
      assertThat(outer.next()).isTrue();
      ResultSet nested = (ResultSet) outer.getObject(1);
      ResultSet tables = connection.getMetaData().getTables(null, null, "%", null);
      for (ResultSet rows : new ResultSet[] {cursor, nested, tables}) {
        Statement statement = rows.getStatement();
        assertThat(rows.getStatement()).isSameAs(statement);
        assertThat(statement.getConnection()).isSameAs(connection);
        assertThat(catchThrowable(() -> statement.execute("select * from pg_class")))
            .isInstanceOf(Refusal.class);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void unwrapTriesTheWrapperThenTheDelegateThenItsOwnUnwrap(Way way) throws Exception {
    try (Rig rig = new Rig(POSTGRESQL, way, ONE);
        Connection connection = rig.connect();
        PreparedStatement statement = connection.prepareStatement("select 1")) {
      assertThat(connection.unwrap(Connection.class)).isSameAs(connection);
      assertThat(statement.unwrap(Statement.class)).isSameAs(statement);
      assertThat(connection.isWrapperFor(PGConnection.class)).isTrue();
      assertThat(statement.isWrapperFor(PGStatement.class)).isTrue();
      assertThat(connection.unwrap(PGConnection.class).getBackendPID())
          .hasToString(Rig.query(connection, "select pg_backend_pid()"));
      assertThat(statement.unwrap(PGStatement.class).getPrepareThreshold()).isEqualTo(5);
      assertThat(connection.isWrapperFor(Runnable.class)).isFalse();
      assertThat(catchThrowable(() -> connection.unwrap(Runnable.class)))
          .isInstanceOf(SQLException.class)
          .hasMessage("Cannot unwrap to java.lang.Runnable");
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void theDefaultMethodsOfJdbc42WorkAndAreQueued(Way way) throws Exception {
    try (Rig rig = new Rig(H2, way, ONE)) {
      rig.database.execute("create table t(x int)");
      try (Connection connection = rig.connect();
          PreparedStatement insert = connection.prepareStatement("insert into t values (?)");
          Statement plain = connection.createStatement()) {
        insert.setObject(1, "5", JDBCType.INTEGER);
        assertThat(insert.executeLargeUpdate()).isEqualTo(1);
        assertThat(plain.enquoteLiteral("it's")).isEqualTo("'it''s'");
        rig.submit(rig.gate().sql);
        insert.addBatch();
        assertThat(catchThrowable(insert::executeLargeUpdate)).isInstanceOf(Refusal.class);
        assertThat(catchThrowable(insert::executeLargeBatch)).isInstanceOf(Refusal.class);
        assertThat(catchThrowable(() -> plain.executeLargeUpdate("delete from t")))
            .isInstanceOf(Refusal.class);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void arraysLobsAndSavepointsStayTheDrivers(Way way) throws Exception {
    try (Rig rig = new Rig(H2, way, ONE);
        Connection connection = rig.connect()) {
      rig.database.execute("create table t(a int array, b blob, c clob)");
      connection.setAutoCommit(false);
      Array early = connection.createArrayOf("int", new Integer[] {1, 2});
      Savepoint savepoint = connection.setSavepoint();
      Blob blob = connection.createBlob();
      blob.setBytes(1, new byte[] {7});
      Clob clob = connection.createClob();
      clob.setString(1, "text");
      assertThat(
              new Object[] {savepoint, blob, clob, connection.createArrayOf("int", new Object[0])})
          .allMatch(each -> each.getClass().getName().startsWith("org.h2."));
      try (PreparedStatement insert =
          connection.prepareStatement("insert into t values (?, ?, ?)")) {
        insert.setArray(1, early);
        insert.setBlob(2, blob);
        insert.setClob(3, clob);
        insert.execute();
      }
      assertThat(Rig.query(connection, "select a || 3 from t where c = 'text'"))
          .isEqualTo("[1, 2, 3]");
      connection.rollback(savepoint);
      assertThat(Rig.query(connection, "select count(*) from t")).isEqualTo("0");
    }
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void theUrlAndTheProductAreTheRealOnes(Server server, Way way) throws Exception {
    try (Rig rig = new Rig(server, way, ONE);
        Connection connection = rig.connect();
        Connection raw = rig.database.connect()) {
      DatabaseMetaData ours = connection.getMetaData();
      assertThat(ours.getURL()).isEqualTo(raw.getMetaData().getURL());
      assertThat(ours.getDatabaseProductName())
          .isEqualTo(raw.getMetaData().getDatabaseProductName());
      assertThat(ours.getDriverName()).isEqualTo(raw.getMetaData().getDriverName());
    }
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void aClosedStatementOrConnectionFailsWithoutWaiting(Server server, Way way) throws Exception {
    try (Rig rig = new Rig(server, way, "queue.pg_default.active_statements=1")) {
      String sql = rig.gate().sql;
      rig.submit(sql);
      Connection connection = rig.connect();
      Statement closed = connection.createStatement();
      Statement orphan = connection.createStatement();
      closed.close();
      assertThat(closed.isClosed()).isTrue();
      assertThat(catchThrowable(() -> closed.execute(sql))).isInstanceOf(SQLException.class);
      connection.close();
      assertThat(catchThrowable(() -> orphan.execute(sql))).isInstanceOf(SQLException.class);
    }
  }
}
