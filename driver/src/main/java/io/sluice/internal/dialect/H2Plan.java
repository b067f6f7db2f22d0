package io.sluice.internal.dialect;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.OptionalDouble;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Estimates the rows that an H2 plan examines. The plan is the statement with a comment after each
 * table, which names the index and its conditions, or holds the plan of a view.
 */
final class H2Plan {
  private static final String NAME = "(?:\"[^\"]*+\")++|[^\\s.:\"*]++";
  private static final Pattern QUOTED = Pattern.compile("(\"[^\"]*+\")|'[^']*+'");
  private static final Pattern TOKEN =
      Pattern.compile(
          ("/\\* (?<schema>NAME)\\.(?<object>NAME)(?<scan>\\.tableScan)?(?=(?<conditions>[^*]*+))"
                  + "|(?<range>SYSTEM_RANGE(?=\\((?<from>-?\\d++), (?<to>-?\\d++)\\))?)"
                  + "|(?<view>/\\* (?=[(\\s]*+(?:SELECT|WITH)\\b))"
                  + "|(?<direct>/\\* direct lookup \\*/)"
                  + "|(?<subquery>\\((?=\\s*+(?:SELECT|WITH)\\b))"
                  + "|\\bSELECT\\b|/\\*|\\*/|[()]|\"[^\"]*+\"")
              .replace("NAME", NAME));
  private static final Pattern EQUALITY =
      Pattern.compile(" = | IS NULL| IS NOT DISTINCT FROM | IN\\((?!\\s*+SELECT)");

  // H2 keeps no histograms.
  private static final double EQUALITY_SHARE = 0.01;
  private static final double RANGE_SHARE = 1.0 / 3;

  private enum Role {
    /** Its rows are read once. */
    SUBQUERY,
    /** Its rows are joined like a table's. */
    VIEW,
    /** It repeats a part of the statement. */
    REMARK
  }

  private static final class Scope {
    final Role role;
    double loops = 1;
    double total;

    Scope(Role role) {
      this.role = role;
    }

    void join(double rows) {
      loops *= Math.max(1, rows);
      total += loops;
    }
  }

  private H2Plan() {}

  static OptionalDouble cost(String plan, Connection connection) throws SQLException {
    Deque<Scope> enclosing = new ArrayDeque<>();
    Scope scope = new Scope(Role.SUBQUERY);
    Matcher token = TOKEN.matcher(QUOTED.matcher(plan).replaceAll("$1"));
    while (token.find()) {
      Scope inner = null;
      if (token.group("schema") != null) {
        scope.join(rows(token, connection));
        inner = new Scope(Role.REMARK);
      } else if (token.group("range") != null) {
        if (token.group("to") == null) {
          return OptionalDouble.empty();
        }
        scope.join(
            Double.parseDouble(token.group("to")) - Double.parseDouble(token.group("from")) + 1);
      } else if (token.group("view") != null) {
        inner = new Scope(Role.VIEW);
      } else if (token.group("subquery") != null) {
        inner = new Scope(Role.SUBQUERY);
      } else if (token.group("direct") != null) {
        scope.total += 1 - scope.loops;
      } else {
        switch (token.group()) {
          case "SELECT" -> scope.loops = 1;
          case "(" -> inner = scope;
          case "/*" -> inner = new Scope(Role.REMARK);
          case ")", "*/" -> scope = leave(scope, enclosing.pop());
          default -> {}
        }
      }
      if (inner != null) {
        enclosing.push(scope);
        scope = inner;
      }
    }
    return OptionalDouble.of(Math.max(1, Math.min(scope.total, Double.MAX_VALUE)));
  }

  private static Scope leave(Scope inner, Scope outer) {
    if (inner != outer && inner.role == Role.VIEW) {
      outer.join(inner.total);
    } else if (inner != outer && inner.role == Role.SUBQUERY) {
      outer.total += inner.total;
    }
    return outer;
  }

  private static double rows(Matcher access, Connection connection) throws SQLException {
    String schema = unquote(access.group("schema"));
    String object = unquote(access.group("object"));
    if (access.group("scan") != null) {
      return rowCount(connection, schema, object);
    }
    String conditions = access.group("conditions");
    long equalities = EQUALITY.matcher(conditions).results().count();
    long keys = 1 + conditions.chars().filter(c -> c == ',').count();
    try (PreparedStatement query =
        connection.prepareStatement(
            "SELECT TABLE_NAME, COUNT(CASE WHEN IS_UNIQUE THEN 1 END)"
                + " FROM INFORMATION_SCHEMA.INDEX_COLUMNS"
                + " WHERE INDEX_SCHEMA = ? AND INDEX_NAME = ? GROUP BY TABLE_NAME")) {
      ResultSet index = firstRow(query, schema, object);
      long uniqueColumns = index.getLong(2);
      if (uniqueColumns > 0 && equalities >= uniqueColumns) {
        return (double) keys;
      }
      double share =
          equalities > 0
              ? Math.min(1, (double) keys * EQUALITY_SHARE)
              : conditions.startsWith(":") ? RANGE_SHARE : 1;
      return share * rowCount(connection, schema, index.getString(1));
    }
  }

  private static double rowCount(Connection connection, String schema, String table)
      throws SQLException {
    try (PreparedStatement query =
        connection.prepareStatement(
            "SELECT ROW_COUNT_ESTIMATE FROM INFORMATION_SCHEMA.TABLES"
                + " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?")) {
      return firstRow(query, schema, table).getDouble(1);
    }
  }

  private static ResultSet firstRow(PreparedStatement query, String schema, String name)
      throws SQLException {
    query.setString(1, schema);
    query.setString(2, name);
    ResultSet rows = query.executeQuery();
    if (!rows.next()) {
      throw new SQLException("the plan names an object that INFORMATION_SCHEMA does not list");
    }
    return rows;
  }

  private static String unquote(String name) {
    return name.startsWith("\"")
        ? name.substring(1, name.length() - 1).replace("\"\"", "\"")
        : name;
  }
}
