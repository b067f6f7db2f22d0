package io.sluice.internal.dialect;

import static io.sluice.internal.dialect.DriverCall.UNAVAILABLE;

import io.sluice.internal.sql.Kind;
import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Trait;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * What MariaDB and MySQL share, through either one's driver.
 *
 * <p>Any statement overwrites the session's {@code ROW_COUNT()}, and most overwrite its warnings.
 * So costs are asked on a side connection, and there is no hand-over and no lock probe.
 */
abstract class MySqlFamilyDialect implements Dialect {
  /** What an EXPLAIN may evaluate, and a side connection would get wrong or keep. */
  private static final List<String> SESSION_STATE =
      List.of("@", "get_lock", "last_insert_id", "nextval", "next value for", "setval", "lastval");

  private final DriverCall mariaDbLoaded =
      new DriverCall("org.mariadb.jdbc.client.result.Result", "loaded()");
  private final DriverCall mariaDbCancel =
      new DriverCall("org.mariadb.jdbc.Connection", "cancelCurrentQuery()");
  private final DriverCall mySqlStreams =
      new DriverCall("com.mysql.cj.protocol.Resultset", "getRows()", "isDynamic()");
  private final DriverCall mySqlExecuting =
      new DriverCall("com.mysql.cj.Query", "getStatementExecuting()");
  private final DriverCall mySqlSessionId =
      new DriverCall("com.mysql.cj.MysqlConnection", "getId()");

  /** One line of a tabular plan. */
  record Step(long select, boolean dependent, double rows) {}

  /** The command that prints a tabular plan. */
  abstract String explain();

  /** The cost of the statement that {@code side} has just explained. */
  abstract double cost(Connection side, double rowsExamined) throws SQLException;

  @Override
  public final Lexicon lexicon() {
    return Lexicon.MYSQL;
  }

  @Override
  public final boolean streams(Statement statement, ResultSet rows, boolean autoCommit)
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
  public final void cancelStream(Connection connection, Statement statement) throws SQLException {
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

  /**
   * Both drivers report the name that the client gave, but an anonymous account accepts any name.
   * The query overwrites {@code ROW_COUNT()}, so it belongs before the application's first.
   */
  @Override
  public final String authenticatedUser(Connection real) throws SQLException {
    String account = Script.of("SELECT CURRENT_USER() LIMIT 1").run(real).get(0);
    int host = account.lastIndexOf('@');
    return host < 0 ? account : account.substring(0, host);
  }

  @Override
  public final boolean canEstimate() {
    return true;
  }

  @Override
  public final OptionalDouble estimate(Question question) {
    Shape shape = Shape.of(question.sql(), Lexicon.MYSQL);
    String text = shape.text().toLowerCase(Locale.ROOT);
    for (String word : SESSION_STATE) {
      if (text.contains(word)) {
        return OptionalDouble.empty();
      }
    }
    // A read-only transaction stops a stored function's writes, but also the EXPLAIN of a write.
    boolean readOnly = shape.kind() == Kind.SELECT && !shape.has(Trait.WRITES);
    return Side.ask(question, side -> askInCallersDatabase(question, side, readOnly));
  }

  private OptionalDouble askInCallersDatabase(Question question, Connection side, boolean readOnly)
      throws SQLException {
    Databases databases;
    try {
      databases = databases(question.own(), side);
    } catch (SQLException callersConnectionClosed) {
      return OptionalDouble.empty();
    }
    if (databases.caller().isEmpty() || databases.caller().equals(databases.side())) {
      return ask(question, side, readOnly);
    }
    if (databases.side().isEmpty()) {
      // No statement leads back to having no database.
      return OptionalDouble.empty();
    }
    try {
      use(side, databases.caller());
    } catch (SQLException dropped) {
      return OptionalDouble.empty();
    }
    OptionalDouble cost = ask(question, side, readOnly);
    use(side, databases.side());
    return cost;
  }

  private OptionalDouble ask(Question question, Connection side, boolean readOnly)
      throws SQLException {
    OptionalDouble cost;
    try {
      Script.of(readOnly ? "START TRANSACTION READ ONLY" : "START TRANSACTION").run(side);
      List<Step> plan =
          Script.explain(explain(), question)
              .run(side, statement -> statement.setQueryTimeout(1), MySqlFamilyDialect::step);
      cost = OptionalDouble.of(cost(side, rowsExamined(plan)));
    } catch (SQLException | RuntimeException refused) {
      cost = OptionalDouble.empty();
    }
    Script.of("ROLLBACK AND NO CHAIN NO RELEASE").run(side);
    return cost;
  }

  private static Step step(ResultSet row) throws SQLException {
    String type = String.valueOf(row.getString("select_type"));
    return new Step(
        row.getLong("id"),
        type.startsWith("DEPENDENT")
            || type.startsWith("UNCACHEABLE")
            || type.startsWith("LATERAL"),
        row.getDouble("rows"));
  }

  /** A table is read once per row of those before it, and so is a dependent subquery. */
  private static double rowsExamined(List<Step> plan) {
    double total = 0;
    double outerRows = 1;
    double loops = 1;
    long select = -1;
    for (Step step : plan) {
      if (step.select() != select) {
        select = step.select();
        loops = step.dependent() ? outerRows : 1;
      }
      loops *= Math.max(1, step.rows());
      total += loops;
      if (!step.dependent()) {
        outerRows = loops;
      }
    }
    return Math.min(total, Double.MAX_VALUE);
  }

  /** Two connections' current databases; empty for none. */
  private record Databases(String caller, String side) {}

  private Databases databases(@Nullable Connection own, Connection side) throws SQLException {
    if (own == null) {
      return new Databases("", "");
    }
    String believed = database(own);
    if (!(mySqlSessionId.on(own) instanceof Long id)) {
      return new Databases(believed, database(side));
    }
    // MySQL's driver does not notice a USE statement, so the server has the last word.
    return Script.of(
            "SELECT DATABASE(), (SELECT db FROM information_schema.processlist WHERE id = "
                + id
                + ") LIMIT 1")
        .run(
            side,
            statement -> {},
            row -> {
              String seen = row.getString(2);
              return new Databases(seen != null ? seen : believed, Script.firstColumn(row));
            })
        .get(0);
  }

  /** Either driver can be told to call a database a schema, and then has no real catalog. */
  private static String database(Connection connection) throws SQLException {
    String schema = connection.getSchema();
    String name = schema != null ? schema : connection.getCatalog();
    return name != null ? name : "";
  }

  private static void use(Connection connection, String database) throws SQLException {
    Script.of("USE `" + database.replace("`", "``") + "`").run(connection);
  }
}
