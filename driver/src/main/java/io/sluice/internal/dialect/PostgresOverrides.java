package io.sluice.internal.dialect;

import static io.sluice.internal.dialect.PostgresDialect.literal;
import static io.sluice.internal.dialect.StalePlans.REPLAN;

import io.sluice.internal.dialect.Pgjdbc.State;
import io.sluice.internal.sql.Values;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code work_mem} and {@code max_parallel_workers_per_gather} for one statement.
 *
 * <p>In a transaction they are set with SET LOCAL. Under auto-commit they are set for the session,
 * because a transaction around the statement would show: the driver would stream its rows from a
 * portal that the commit closes, and would no longer re-prepare it after a change of schema. Behind
 * a pooler a session's setting could reach other clients, so there nothing is set.
 */
final class PostgresOverrides implements SessionOverrides {
  private static final long MIN_WORK_MEM_KB = 64;
  private static final int MAX_WORKERS = 1024;

  private final Pgjdbc driver;
  private final Connection connection;
  private final String restore;

  /** Null unless the statement has a degree of parallelism, and so leaves a plan with it. */
  private final @Nullable StalePlans stalePlans;

  private record Knob(String name, long value) {}

  private PostgresOverrides(
      Pgjdbc driver, Connection connection, String restore, @Nullable StalePlans stalePlans) {
    this.driver = driver;
    this.connection = connection;
    this.restore = restore;
    this.stalePlans = stalePlans;
  }

  static SessionOverrides begin(
      Pgjdbc driver,
      StalePlans stalePlans,
      Connection connection,
      long memoryBytes,
      int parallelism)
      throws SQLException {
    List<Knob> knobs = new ArrayList<>();
    if (memoryBytes != Values.UNSET) {
      knobs.add(new Knob("work_mem", clamp(memoryBytes >> 10, MIN_WORK_MEM_KB, Integer.MAX_VALUE)));
    }
    boolean replan = parallelism != Values.UNSET;
    if (replan) {
      knobs.add(
          new Knob("max_parallel_workers_per_gather", clamp(parallelism - 1, 0, MAX_WORKERS)));
    }
    State state = driver.state(connection);
    if (knobs.isEmpty() || state == State.FAILED || state == State.UNKNOWN) {
      return NONE;
    }
    List<String> restore =
        state == State.IDLE && connection.getAutoCommit()
            ? setForSession(driver, connection, knobs, replan)
            : setLocally(driver, connection, knobs, replan);
    if (restore.isEmpty()) {
      return NONE;
    }
    if (replan) {
      restore.add(REPLAN);
    }
    return new PostgresOverrides(
        driver, connection, String.join(";", restore), replan ? stalePlans : null);
  }

  /** Returns the statements that restore the knobs. SHOW and SET take no snapshot. */
  private static List<String> setLocally(
      Pgjdbc driver, Connection connection, List<Knob> knobs, boolean replan) throws SQLException {
    List<String> script = new ArrayList<>();
    if (replan && driver.state(connection) == State.IDLE) {
      // This does take one, so it gets a transaction of its own.
      driver.run(connection, REPLAN + ";ROLLBACK");
    } else if (replan) {
      script.add(REPLAN);
    }
    for (Knob knob : knobs) {
      script.add("SHOW " + knob.name() + ";SET LOCAL " + knob.name() + " = " + knob.value());
    }
    List<String> old = driver.run(connection, String.join(";", script));
    List<String> restore = new ArrayList<>();
    for (int i = 0; i < knobs.size(); i++) {
      restore.add("SET LOCAL " + knobs.get(i).name() + " = " + literal(old.get(i)));
    }
    return restore;
  }

  /**
   * Returns the statements that restore the knobs, or none if a pooler kept them from being set.
   */
  private static List<String> setForSession(
      Pgjdbc driver, Connection connection, List<Knob> knobs, boolean replan) throws SQLException {
    // Each knob gives three rows: its value, its default, and the new value.
    String direct = " WHERE pg_catalog.pg_backend_pid() = " + driver.backendPid(connection);
    List<String> script = new ArrayList<>();
    for (Knob knob : knobs) {
      String set = "SELECT pg_catalog.set_config('" + knob.name() + "', ";
      script.add("SELECT pg_catalog.current_setting('" + knob.name() + "')" + direct);
      script.add(set + "NULL, false)" + direct);
      script.add(set + "'" + knob.value() + "', false)" + direct);
    }
    if (replan) {
      script.add(REPLAN);
    }
    List<String> values = driver.run(connection, String.join(";", script));
    List<String> restore = new ArrayList<>();
    for (int i = 0; i < values.size(); i += 3) {
      String old = values.get(i);
      // DEFAULT lets the session go on following the server's configuration.
      String value = old.equals(values.get(i + 1)) ? "DEFAULT" : literal(old);
      restore.add("SET " + knobs.get(i / 3).name() + " = " + value);
    }
    return restore;
  }

  private static long clamp(long value, long min, long max) {
    return Math.max(min, Math.min(max, value));
  }

  @Override
  public void finish(boolean succeeded) throws SQLException {
    if (Pgjdbc.isLost(connection)) {
      return;
    }
    State state = driver.state(connection);
    try {
      // An aborted transaction takes no statement, and its rollback undoes SET LOCAL.
      if (state != State.FAILED) {
        driver.run(connection, restore);
      }
    } catch (SQLException e) {
      if (state == State.IDLE) {
        retry();
      } else if (succeeded) {
        throw e;
      }
    } finally {
      if (stalePlans != null
          && !Pgjdbc.isLost(connection)
          && driver.state(connection) == State.FAILED) {
        stalePlans.add(connection);
      }
    }
  }

  /**
   * A cancel that came too late for the statement may have hit the restore. The statement has
   * committed, so no error may reach its caller; nor may the settings reach the next one.
   */
  private void retry() throws SQLException {
    try {
      driver.run(connection, restore);
    } catch (SQLException again) {
      if (!Pgjdbc.isLost(connection)) {
        DriverCall.unpooled(connection).abort(Runnable::run);
      }
    }
  }
}
