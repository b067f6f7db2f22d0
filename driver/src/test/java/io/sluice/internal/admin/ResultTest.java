package io.sluice.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.internal.admin.Console.Setup;
import io.sluice.servers.Server;
import io.sluice.testing.Way;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.sql.Types;
import javax.sql.rowset.CachedRowSet;
import javax.sql.rowset.RowSetProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Sluice's own results behave as a driver's do. */
class ResultTest {
  private static final String QUEUES = "SHOW RESOURCE QUEUES";

  @Test
  void cellsAreReadByNumberOrLabelAsAnyFittingType() throws Exception {
    try (Console console = Setup.QUICKEST.open("queue.a.max_cost=2.5");
        Statement statement = console.connection.createStatement()) {
      ResultSet rows = statement.executeQuery(QUEUES);
      assertThatThrownBy(() -> rows.getString(1)).hasMessageContaining("not on a row");
      assertThat(rows.next()).isTrue();
      assertThat(rows.getObject("QUEUE")).isEqualTo("a");
      assertThat(rows.getDouble("max_cost")).isEqualTo(2.5);
      assertThat(rows.getBigDecimal("max_cost")).isEqualByComparingTo("2.5");
      assertThat(rows.wasNull()).isFalse();
      assertThat(rows.getInt("active_statements")).isZero();
      assertThat(rows.wasNull()).isTrue();
      assertThat(rows.getObject("active_statements", Integer.class)).isNull();
      assertThat(rows.absolute(-1) && rows.isLast()).isTrue();
      assertThat(rows.getObject(rows.findColumn("active_statements"))).isEqualTo(500L);
      assertThat(rows.getObject("active_statements", Integer.class)).isEqualTo(500);
      assertThatThrownBy(() -> rows.getByte("active_statements"))
          .isInstanceOf(SQLDataException.class);
      assertThatThrownBy(() -> rows.getDate("queue")).isInstanceOf(SQLDataException.class);
      assertThatThrownBy(() -> rows.getString("nothing")).hasMessageContaining("no column");
      assertThatThrownBy(() -> rows.getString(99)).hasMessageContaining("no column");

      ResultSetMetaData columns = rows.getMetaData();
      assertThat(columns.getColumnLabel(4)).isEqualTo("running");
      assertThat(columns.getColumnType(4)).isEqualTo(Types.BIGINT);
      assertThat(columns.getColumnDisplaySize(1)).isEqualTo("pg_default".length());

      rows.beforeFirst();
      try (CachedRowSet copy = RowSetProvider.newFactory().createCachedRowSet()) {
        copy.populate(rows);
        assertThat(copy.size()).isEqualTo(2);
      }
    }
  }

  @Test
  void eachMethodAnswersOrThrowsASqlException() throws Exception {
    try (Console console = Setup.QUICKEST.open();
        Statement statement = console.connection.createStatement()) {
      for (Method method : ResultSet.class.getMethods()) {
        ResultSet rows = statement.executeQuery(QUEUES);
        rows.next();
        Class<?>[] types = method.getParameterTypes();
        if (types.length == 0 || (types.length == 1 && types[0] == int.class)) {
          try {
            method.invoke(rows, types.length == 0 ? new Object[0] : new Object[] {4});
          } catch (InvocationTargetException e) {
            assertThat(e.getCause()).as(method.getName()).isInstanceOf(SQLException.class);
          }
        }
      }
    }
  }

  @ParameterizedTest
  @MethodSource(Console.EVERYWHERE)
  void aStatementGoesBackAndForthBetweenSluiceAndTheDatabase(Setup setup) throws Exception {
    try (Console console = setup.open("queue.a.max_cost=1");
        Statement statement = console.connection.createStatement()) {
      ResultSet databases = statement.executeQuery("select 1");
      statement.setMaxRows(1);
      ResultSet own = statement.executeQuery(QUEUES);
      assertThat(databases.isClosed()).isTrue();
      assertThat(statement.getUpdateCount()).isEqualTo(-1);
      assertThat(Console.rows(own)).hasSize(1);
      assertThat(Console.results(statement, statement.execute("select 2"))).containsExactly("2");
      assertThatThrownBy(own::next).hasMessageContaining("closed");

      assertThat(statement.executeLargeUpdate("SET query_priority = 1")).isZero();
      assertThat(statement.getResultSet()).isNull();
      assertThat(statement.getGeneratedKeys().next()).isFalse();
      assertThatThrownBy(() -> statement.executeUpdate(QUEUES))
          .hasMessageContaining("returns rows");
      assertThatThrownBy(() -> statement.executeQuery("RESET query_priority"))
          .hasMessageContaining("no rows");
      statement.addBatch("SET query_priority = 2");
      assertThatThrownBy(statement::executeBatch)
          .isInstanceOf(SQLFeatureNotSupportedException.class);
      assertThat(statement.executeBatch()).isEmpty();

      PreparedStatement prepared = console.connection.prepareStatement("SHOW VARIABLES LIKE ?");
      assertThat(prepared.getConnection()).isSameAs(console.connection);
      assertThatThrownBy(prepared::execute)
          .hasMessageMatching("(?i).*parameter.* 1 (has no value|is not set)");
      prepared.setString(1, "sluice.mode");
      prepared.closeOnCompletion();
      prepared.executeQuery().close();
      assertThat(prepared.isClosed()).isTrue();
      assertThatThrownBy(prepared::execute).hasMessageContaining("closed");
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void aPreparedShowVariablesIsTheDriversUnlessItAsksForSluicesKey(Way way) throws Exception {
    try (Console console = new Setup(Server.MARIADB, way, true).open();
        PreparedStatement show = console.connection.prepareStatement("SHOW VARIABLES LIKE ?")) {
      for (String row : new String[] {"sluice.mode|enforce", "autocommit|ON", "sluice.bands|off"}) {
        show.setString(1, row.substring(0, row.indexOf('|')));
        assertThat(Console.results(show, show.execute())).containsExactly(row);
      }
      assertThat(show.getParameterMetaData().getParameterCount()).isEqualTo(1);
      assertThat(show.unwrap(org.mariadb.jdbc.Statement.class)).isNotNull();
      show.setNull(1, Types.VARCHAR);
      assertThatThrownBy(show::execute).hasMessageContaining("MariaDB server");
    }
  }

  @Test
  void aPatternThatIsNotSluicesGoesToTheDatabase() throws Exception {
    try (Console console = new Setup(Server.MARIADB, Way.DATA_SOURCE, false).open()) {
      console.gives("SHOW VARIABLES LIKE 'autocommit'", "autocommit|ON");
      assertThat(console.run("SHOW VARIABLES LIKE ?", "autocommit"))
          .containsExactly("autocommit|ON");
    }
  }
}
