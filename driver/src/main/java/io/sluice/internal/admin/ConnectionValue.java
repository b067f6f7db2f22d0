package io.sluice.internal.admin;

import static io.sluice.internal.sql.Values.UNSET;

import io.sluice.internal.config.Settings;
import io.sluice.internal.execution.Session;
import io.sluice.internal.routing.SessionSettings;
import io.sluice.internal.sql.Values;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** What anyone may SET for one connection. */
enum ConnectionValue {
  STATEMENT_MEM,
  QUERY_PRIORITY,
  PARALLEL_PIPELINE_TASK_NUM;

  static @Nullable ConnectionValue of(String key) {
    for (ConnectionValue value : values()) {
      if (value.key().equals(key)) {
        return value;
      }
    }
    return null;
  }

  String key() {
    return Status.word(this);
  }

  /** With null, the value goes back to the one that the connection began with. */
  void set(Session session, @Nullable String text) throws SQLException {
    SessionSettings who = session.settings();
    if (text == null) {
      session.resetSettings();
      session.settings(with(who, in(session.settings())));
      return;
    }
    try {
      session.set(key(), with(who, parse(text, session.router().settings())));
    } catch (IllegalArgumentException e) {
      throw Failure.BAD_VALUE.because("Bad value for " + key() + ": " + e.getMessage());
    }
  }

  /**
   * Says why the connection's value does nothing, if so. It is no error, since a script for Doris
   * sets 0 to leave the degree to the database, and that is what happens.
   */
  @Nullable String warning(SessionSettings who, Settings settings) {
    return this == PARALLEL_PIPELINE_TASK_NUM
            && Settings.needsCpus(who.parallelism())
            && settings.workers() == null
        ? key()
            + " = "
            + show(who, settings)
            + " sets no degree until Sluice's database.cpus is set"
        : null;
  }

  /** The connection's value, or else the global one; empty if there is neither. */
  String show(SessionSettings who, Settings settings) {
    long value = in(who);
    if (value == UNSET) {
      return settings.show(key()).orElse("");
    } else if (this == STATEMENT_MEM) {
      return Values.memoryText(value);
    }
    return value == Values.AUTO ? "auto" : Long.toString(value);
  }

  private long parse(String text, Settings settings) {
    long value =
        switch (this) {
          case STATEMENT_MEM -> Values.memory(text);
          case QUERY_PRIORITY -> Values.priority(text);
          case PARALLEL_PIPELINE_TASK_NUM -> Values.parallelism(text);
        };
    if (this == STATEMENT_MEM && value > settings.maxStatementMem()) {
      throw new IllegalArgumentException(
          "it is above the max_statement_mem of " + Values.memoryText(settings.maxStatementMem()));
    }
    return value;
  }

  private long in(SessionSettings who) {
    return switch (this) {
      case STATEMENT_MEM -> who.memory();
      case QUERY_PRIORITY -> who.priority();
      case PARALLEL_PIPELINE_TASK_NUM -> who.parallelism();
    };
  }

  private SessionSettings with(SessionSettings who, long value) {
    return switch (this) {
      case STATEMENT_MEM -> who.withMemory(value);
      case QUERY_PRIORITY -> who.withPriority((int) value);
      case PARALLEL_PIPELINE_TASK_NUM -> who.withParallelism((int) value);
    };
  }
}
