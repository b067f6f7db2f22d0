package io.sluice.internal.dialect;

import io.sluice.internal.sql.Lexicon;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * A server that speaks another database's protocol, as CockroachDB does PostgreSQL's and TiDB does
 * MySQL's. The original's lexicon holds, and so does what is known of its drivers. Costs, lock
 * checks and settings for one statement do not: they rely on savepoints, read-only transactions and
 * catalogs that such a server may lack or treat differently.
 */
final class CompatibleDialect implements Dialect {
  private final Dialect original;

  CompatibleDialect(Dialect original) {
    this.original = original;
  }

  @Override
  public Lexicon lexicon() {
    return original.lexicon();
  }

  @Override
  public boolean streams(Statement statement, ResultSet rows, boolean autoCommit)
      throws SQLException {
    return original.streams(statement, rows, autoCommit);
  }

  @Override
  public void cancelStream(Connection connection, Statement statement) throws SQLException {
    original.cancelStream(connection, statement);
  }

  @Override
  public boolean reportsTransaction(Connection real) throws SQLException {
    return original.reportsTransaction(real);
  }

  @Override
  public boolean copiesParameters() {
    return original.copiesParameters();
  }

  /** Older versions of StarRocks and Doris put their cluster's name before the user's. */
  @Override
  public String authenticatedUser(Connection real) throws SQLException {
    String user =
        lexicon() == Lexicon.MYSQL
            ? MySqlFamilyDialect.currentUser(real)
            : original.authenticatedUser(real);
    return user.replaceFirst("^default_cluster:", "");
  }
}
