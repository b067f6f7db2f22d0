package io.sluice.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each lexicon sees as code exactly what its real server does. */
class LexiconTest {
  /** Each may be followed by a further column, unless it leaves a quote or a comment open. */
  private static final List<String> PIECES =
      List.of(
          "/* /* */ , 2 -- */\n",
          "/* /* */ , 2 */",
          "--1, 2\n",
          "-- x\r, 2\n",
          "# 1, 2\n",
          "// 1, 2\n",
          "/*! , 2 */",
          ", 'a\\', 2 -- '\n",
          ", 'a'', 2'",
          ", E'a\\', 2'",
          ", $$, 2$$",
          ", $a$, $$, 2$a$",
          "as \"a, \"\", 2\"",
          "as `a, ``, 2`");

  @ParameterizedTest
  @CsvSource({"H2, H2", "POSTGRESQL, POSTGRESQL", "MARIADB, MYSQL", "MYSQL, MYSQL"})
  void findsAsManyColumnsAsTheServer(Server server, Lexicon lexicon) throws SQLException {
    List<String> rejected = new ArrayList<>();
    try (TestDatabase database = server.newDatabase();
        Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      for (String piece : PIECES) {
        String sql = "select 1 " + piece + ", 3";
        try (ResultSet rows = statement.executeQuery(sql)) {
          assertThat(columns(sql, lexicon)).as(sql).isEqualTo(rows.getMetaData().getColumnCount());
        } catch (SQLException e) {
          rejected.add(piece);
        }
      }
    }
    assertThat(rejected).as("pieces in another database's syntax").hasSizeLessThan(7);
  }

  private static int columns(String sql, Lexicon lexicon) {
    Lexer lexer = new Lexer(sql, lexicon);
    int columns = 1;
    while (lexer.next() != Token.END) {
      columns += lexer.spells(",") ? 1 : 0;
    }
    return columns;
  }
}
