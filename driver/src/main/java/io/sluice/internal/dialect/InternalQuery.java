package io.sluice.internal.dialect;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** SQL of Sluice's own, which may hold a caller's statement and then takes its parameters. */
record InternalQuery(String sql, @Nullable ExplainRequest question) {
  /** Prepares a statement for its one execution. */
  interface Setup {
    void apply(Statement statement) throws SQLException;
  }

  /** Makes a value of the current row. */
  interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  static InternalQuery of(String sql) {
    return new InternalQuery(sql, null);
  }

  static InternalQuery explain(String command, ExplainRequest question) {
    return new InternalQuery(question.sql(), question).after(command);
  }

  InternalQuery after(String command) {
    return new InternalQuery(command + " " + sql, question);
  }

  /** This script between two others. The line break ends a trailing comment. */
  InternalQuery between(String before, String after) {
    return new InternalQuery(before + ";" + sql + "\n;" + after, question);
  }

  /** The first column of every row of every result. */
  List<String> run(Connection connection) throws SQLException {
    return run(connection, statement -> {}, InternalQuery::firstColumn);
  }

  <T> List<T> run(Connection connection, Setup setup, RowReader<T> reader) throws SQLException {
    ExplainRequest bound = question != null && question.prepared() ? question : null;
    try (Statement statement =
        bound != null ? connection.prepareStatement(sql) : connection.createStatement()) {
      // A default fetch size from the URL would leave rows behind on the server.
      statement.setFetchSize(0);
      setup.apply(statement);
      if (bound != null) {
        bound.bind((PreparedStatement) statement);
      }
      List<T> values = new ArrayList<>();
      boolean hasRows =
          bound != null ? ((PreparedStatement) statement).execute() : statement.execute(sql);
      for (; hasRows || statement.getUpdateCount() != -1; hasRows = statement.getMoreResults()) {
        if (hasRows) {
          ResultSet rows = statement.getResultSet();
          while (rows.next()) {
            values.add(reader.read(rows));
          }
        }
      }
      return values;
    }
  }

  static String firstColumn(ResultSet row) throws SQLException {
    String value = row.getString(1);
    return value == null ? "" : value;
  }
}
