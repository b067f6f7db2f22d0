package io.sluice.internal.admin;

import io.sluice.internal.dialect.Dialect;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where a database lists its roles, each as a name and what tells accounts of one name apart. */
enum RoleCatalog {
  /** An oid survives a rename, and a role that is created again gets a new one. */
  POSTGRESQL("select rolname, oid from pg_catalog.pg_roles"),
  MYSQL("select user, host from mysql.user"),
  H2(
      "select user_name, 'user' from information_schema.users"
          + " union all select role_name, 'role' from information_schema.roles");

  private final String query;

  RoleCatalog(String query) {
    this.query = query;
  }

  /** Null for an unknown database, and for a look-alike, which is asked for no costs either. */
  static @Nullable RoleCatalog of(Dialect dialect) {
    return switch (dialect.lexicon()) {
      case POSTGRESQL -> dialect.canEstimate() ? POSTGRESQL : null;
      case MYSQL -> dialect.canEstimate() ? MYSQL : null;
      case H2 -> H2;
      default -> null;
    };
  }

  /**
   * The accounts of each name, in lower case.
   *
   * @param idle whether no transaction is open, in which case none is left open
   */
  Map<String, Set<String>> read(Connection real, boolean idle) throws SQLException {
    boolean wouldBegin = idle && !real.getAutoCommit();
    if (wouldBegin) {
      real.setAutoCommit(true);
    }
    try (Statement statement = real.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      Map<String, Set<String>> accounts = new HashMap<>();
      while (rows.next()) {
        accounts
            .computeIfAbsent(rows.getString(1).toLowerCase(Locale.ROOT), name -> new HashSet<>())
            .add(rows.getString(2));
      }
      return accounts;
    } finally {
      if (wouldBegin) {
        real.setAutoCommit(false);
      }
    }
  }
}
