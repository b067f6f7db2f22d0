package io.sluice.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.runtime.Log;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for the driver's statement while its connection is given back. It takes the calls with
 * which a framework cleans up after a refusal. Any other has the statement made again.
 */
final class DetachedStatement implements InvocationHandler {
  /** The options that frameworks read and reset before they close a statement. */
  private static final List<String> USUAL_OPTIONS = List.of("MaxRows", "QueryTimeout", "FetchSize");

  private final QueuedStatement owner;
  private final Map<String, Object> options = new HashMap<>();

  private DetachedStatement(QueuedStatement owner) {
    this.owner = owner;
  }

  /** Closes the driver's statement, and returns its stand-in. */
  static Statement replacing(Statement real, Connection on, QueuedStatement owner, CallLog log) {
    DetachedStatement detached = new DetachedStatement(owner);
    try (real) {
      for (String option : USUAL_OPTIONS) {
        detached.options.put(option, get(real, option));
      }
      undo(log, real, on);
    } catch (SQLException | RuntimeException e) {
      Log.get().debug("Could not tidy a statement before its connection was given back", e);
    }
    return Proxies.proxy(owner.type(), detached);
  }

  /** A pool or a driver may cache the statement, and the application would have reset it first. */
  private static void undo(CallLog log, Statement real, Connection on) throws SQLException {
    if (log.hasBatch()) {
      real.clearBatch();
    }
    for (RecordedCall call : log.latest().values()) {
      if (call.given().length == 1 && call.given()[0] instanceof Number) {
        try (Statement fresh = on.createStatement()) {
          Method setter = call.method();
          Proxies.invoke(
              real, setter, new Object[] {get(fresh, setter.getName().substring("set".length()))});
        }
      }
    }
  }

  private static Object get(Statement statement, String option) throws SQLException {
    try {
      return requireNonNull(
          Proxies.invoke(
              statement, Statement.class.getMethod("get" + option), Proxies.NO_ARGUMENTS));
    } catch (NoSuchMethodException e) {
      throw new LinkageError("Each numeric option of a statement has a getter", e);
    }
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given)
      throws SQLException {
    Object[] arguments = given == null ? Proxies.NO_ARGUMENTS : given;
    if (method.getDeclaringClass() == Object.class) {
      return Proxies.answer(proxy, method, arguments, "a statement with no connection");
    }
    owner.checkOpen();
    String name = method.getName();
    String option = name.substring("get".length());
    if (options.containsKey(option) && name.startsWith("get")) {
      return options.get(option);
    } else if (options.containsKey(option) && (Integer) arguments[0] >= 0) {
      options.put(option, arguments[0]);
      return null;
    }
    return switch (name) {
      case "getWarnings", "clearWarnings", "clearBatch", "clearParameters" -> null;
      case "getConnection" -> owner.connection;
      default -> Proxies.invoke(owner.reopen(), method, arguments);
    };
  }
}
