package io.sluice.internal.dialect;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/** Reads the {@code information_schema} of MariaDB and MySQL. */
final class MySqlCatalog {
  /** Unlike {@code mysql.user}, this is read from memory, and so begins no transaction. */
  static final String ACCOUNTS = "SELECT DISTINCT grantee FROM information_schema.user_privileges";

  /** MariaDB's roles are no accounts. Whoever creates one can see it here. */
  static final String MARIADB_ACCOUNTS =
      ACCOUNTS + " UNION SELECT CONCAT(role_name, '@') FROM information_schema.applicable_roles";

  private static final InternalQuery FUNCTIONS =
      InternalQuery.of(
          "SELECT routine_name FROM information_schema.routines"
              + " WHERE routine_type <> 'PROCEDURE' AND routine_schema <> 'sys' LIMIT 1000000");

  /** The conditions on names spare the server from opening other tables. */
  private static final String VIEWS =
      "SELECT table_name FROM information_schema.tables WHERE table_type = 'VIEW'"
          + " AND (table_schema = DATABASE() OR LOCATE(LOWER(table_schema), ?) > 0)"
          + " AND LOCATE(LOWER(table_name), ?) > 0 LIMIT 1000000";

  private MySqlCatalog() {}

  /** A user who may not read the {@code mysql} database is shown no account but its own. */
  static Roles roles(Connection connection, String query) throws SQLException {
    List<String> rows = InternalQuery.of(query + " LIMIT 100000000").run(connection);
    return rows.stream().filter(row -> !row.endsWith("@")).count() > 1
        ? new Roles(rows.stream().map(MySqlCatalog::unquoted).toList())
        : Roles.UNKNOWN;
  }

  /** Turns {@code 'user'@'host'} into {@code user@host}. */
  static String unquoted(String account) {
    return account.replaceFirst("^'(.*)'@'(.*)'$", "$1@$2");
  }

  /**
   * Whether an EXPLAIN could run a stored function. No rollback undoes a function's write to a
   * MyISAM table, its variables or its named locks, and the server does not enforce a declaration
   * such as {@code READS SQL DATA}.
   *
   * @param readOnly whether the EXPLAIN would be in a read-only transaction, where the server
   *     refuses a view whose function writes
   */
  static boolean mayRunStoredFunction(Connection connection, MySqlText text, boolean readOnly)
      throws SQLException {
    if (readOnly && text.isFreeOfSideEffects()) {
      return false;
    }
    List<String> functions =
        FUNCTIONS.run(connection, query -> query.setQueryTimeout(1), InternalQuery::firstColumn);
    // A view may call, with its definer's rights, a function that this user cannot see.
    return functions.stream().anyMatch(text.names()::includeCallOf)
        || (!readOnly && namesView(connection, text));
  }

  private static boolean namesView(Connection connection, MySqlText text) throws SQLException {
    try (PreparedStatement query = connection.prepareStatement(VIEWS)) {
      query.setQueryTimeout(1);
      query.setString(1, text.lowerCase());
      query.setString(2, text.lowerCase());
      ResultSet views = query.executeQuery();
      while (views.next()) {
        if (text.names().include(views.getString(1))) {
          return true;
        }
      }
      return false;
    }
  }
}
