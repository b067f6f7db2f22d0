package io.sluice.internal.dialect;

import static io.sluice.internal.dialect.DriverCall.UNAVAILABLE;

import io.sluice.internal.sql.Lexicon;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.OptionalDouble;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * What MariaDB and MySQL share, through either one's driver.
 *
 * <p>Any statement overwrites the session's {@code ROW_COUNT()}, and most overwrite its warnings.
 * So nothing may follow a statement, and there is no hand-over and no lock probe.
 */
final class MySqlFamilyDialect implements Dialect {
  private final DriverCall mariaDbLoaded =
      new DriverCall("org.mariadb.jdbc.client.result.Result", "loaded()");
  private final DriverCall mariaDbCancel =
      new DriverCall("org.mariadb.jdbc.Connection", "cancelCurrentQuery()");
  private final DriverCall mySqlStreams =
      new DriverCall("com.mysql.cj.protocol.Resultset", "getRows()", "isDynamic()");
  private final DriverCall mySqlExecuting =
      new DriverCall("com.mysql.cj.Query", "getStatementExecuting()");
  private final MySqlFamilyExplainer asker;
  private final String accountsQuery;

  MySqlFamilyDialect(MySqlFamilyExplainer asker, String accountsQuery) {
    this.accountsQuery = accountsQuery;
    this.asker = asker;
  }

  @Override
  public Lexicon lexicon() {
    return Lexicon.MYSQL;
  }

  @Override
  public boolean streams(Statement statement, ResultSet rows, boolean autoCommit)
      throws SQLException {
    if (statement.getFetchSize() == 0) {
      return false;
    }
    if (mariaDbLoaded.on(rows) instanceof Boolean loaded) {
      return !loaded;
    }
    return !Boolean.FALSE.equals(mySqlStreams.on(rows));
  }

  @Override
  public void cancelStream(Connection connection, Statement statement) throws SQLException {
    if (mariaDbCancel.on(connection) != UNAVAILABLE) {
      return;
    }
    // MySQL's driver ignores a cancel unless it believes that execute is still running.
    AtomicBoolean executing =
        mySqlExecuting.on(statement) instanceof AtomicBoolean flag ? flag : new AtomicBoolean();
    boolean raised = executing.compareAndSet(false, true);
    try {
      statement.cancel();
    } finally {
      if (raised) {
        executing.set(false);
      }
    }
  }

  @Override
  public String authenticatedUser(Connection real) throws SQLException {
    String user = currentUser(real);
    // A query leaves ROW_COUNT() at -1, where a new connection has 0.
    OptionalCall.orElse(real, () -> InternalQuery.of("DO 0").run(real), List.of());
    return user;
  }

  /**
   * Both drivers report the name that the client gave, but an anonymous account accepts any name. A
   * server may refuse the query, as after a password has expired, and the user is then unknown.
   */
  static String currentUser(Connection real) throws SQLException {
    InternalQuery query = InternalQuery.of("SELECT CURRENT_USER() LIMIT 1");
    // StarRocks and Doris quote the account.
    String account =
        MySqlCatalog.unquoted(OptionalCall.orElse(real, () -> query.run(real).get(0), ""));
    int host = account.lastIndexOf('@');
    return host < 0 ? account : account.substring(0, host);
  }

  @Override
  public Roles roles(Connection real, boolean inTransaction) throws SQLException {
    return MySqlCatalog.roles(DriverCall.unpooled(real), accountsQuery);
  }

  @Override
  public boolean reportsTransaction(Connection real) throws SQLException {
    return Boolean.TRUE.equals(asker.inTransactionOnServer(real));
  }

  /**
   * Any user may see its own sessions, so this finds the application's waiters and not the lock.
   */
  @Override
  public String lockedTableQuery() {
    return "SELECT count(*) FROM information_schema.processlist WHERE state LIKE 'Waiting for table%'";
  }

  @Override
  public boolean canEstimate() {
    return true;
  }

  @Override
  public void dedicate(Connection side) throws SQLException {
    MySqlFamilyExplainer.dedicate(side);
  }

  @Override
  public OptionalDouble estimate(ExplainRequest question) throws SQLException {
    return asker.estimate(question);
  }
}
