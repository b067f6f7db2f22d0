package io.sluice.scale;

import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.MARIADB;
import static io.sluice.servers.Server.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** With every part of Sluice that reads SQL turned on, the database still has the last word. */
class HugeStatementTest {
  private static final int DEPTH = 100_000;

  static Stream<Arguments> everywhere() {
    return Rig.cases(H2, POSTGRESQL, MARIADB);
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void aHugeStatementGetsTheDatabasesOwnAnswer(Server server, Way way) throws Exception {
    // MariaDB takes at most 16 MB.
    int size = server == MARIADB ? 15_000_000 : 30_000_000;
    List<String> statements =
        List.of(
            "select length('" + "x".repeat(size) + "') from t",
            "select " + "(".repeat(DEPTH) + "x" + ")".repeat(DEPTH) + " from t",
            "select x " + "/* ".repeat(DEPTH) + " */".repeat(DEPTH) + " from t");
    try (Rig rig =
            new Rig(
                server,
                way,
                "queue.pg_default.max_cost=1e9",
                "database.cpus=2",
                "parallel_pipeline_task_num=auto",
                "rule.a.table=other",
                "rule.a.reject=no",
                "rule.b.sql_like=%(%(%other%",
                "rule.b.reject=no");
        Connection plain = rig.database.connect()) {
      rig.database.execute("create table t(x int)", "insert into t values (7)");
      assertThat(answer(plain, statements.get(0))).isEqualTo("" + size);
      for (String sql : statements) {
        try (Connection connection = rig.connect()) {
          assertThat(answer(connection, sql)).isEqualTo(answer(plain, sql));
        }
      }
    }
  }

  private static String answer(Connection connection, String sql) {
    try (PreparedStatement statement = connection.prepareStatement(sql);
        ResultSet rows = statement.executeQuery()) {
      return rows.next() ? rows.getString(1) : null;
    } catch (SQLException e) {
      return e.getClass() + " " + e.getSQLState() + " " + e.getErrorCode();
    } catch (StackOverflowError e) {
      return Stream.of(e.getStackTrace())
              .anyMatch(at -> at.getClassName().matches("(io.sluice|net.sf).*"))
          ? "Sluice overflowed"
          : "the driver overflowed";
    }
  }
}
