package io.sluice.internal.jdbc;

import io.sluice.internal.engine.SqlFunction;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a statement that the driver has not seen, so that it can wait without a connection.
 * It records the calls that only set something, and makes them in the same order when the statement
 * is opened. Any other call opens it.
 */
final class DeferredStatement implements InvocationHandler {
  private final QueuedStatement owner;
  private final SqlFunction<Connection, Statement> opener;
  private final List<RecordedCall> calls = new ArrayList<>();

  DeferredStatement(QueuedStatement owner, SqlFunction<Connection, Statement> opener) {
    this.owner = owner;
    this.opener = opener;
  }

  Statement proxy() {
    return RecordedCall.proxy(owner.type(), this);
  }

  /**
   * Borrows if need be. If a recorded call fails the rest are still made, as they would have been.
   */
  Statement open() throws SQLException {
    owner.checkOpen();
    Statement real = opener.apply(owner.connection.real());
    owner.adopt(real);
    SQLException first = null;
    for (RecordedCall call : calls) {
      try {
        call.replayOn(real);
      } catch (SQLException e) {
        first = first == null ? e : first;
      }
    }
    if (first != null) {
      throw first;
    }
    return real;
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given)
      throws SQLException {
    owner.checkOpen();
    Object[] arguments = given == null ? RecordedCall.NO_ARGUMENTS : given;
    if (canWait(method, arguments)) {
      calls.add(new RecordedCall(method, arguments));
      return null;
    }
    String name = method.getName();
    if (name.equals("getWarnings")
        || name.equals("clearWarnings")
        || name.equals("getConnection")) {
      return null;
    }
    Object known = arguments.length == 0 ? answer(name) : null;
    return known != null ? known : new RecordedCall(method, arguments).replayOn(open());
  }

  /** A value that the driver might refuse goes to it at once, so that the error comes on time. */
  private boolean canWait(Method method, Object[] arguments) {
    if (RecordedCall.setsParameter(method, arguments)) {
      return (Integer) arguments[0] > 0 && Snapshots.replaceAll(arguments);
    }
    return switch (method.getName()) {
      case "addBatch" -> arguments.length == 0 || owner.type() == Statement.class;
      case "clearBatch",
          "clearParameters",
          "registerOutParameter",
          "closeOnCompletion",
          "setPoolable",
          "setEscapeProcessing",
          "setFetchDirection" ->
          true;
      // MySQL's way to ask for a stream.
      case "setFetchSize" -> (Integer) arguments[0] >= 0 || arguments[0].equals(Integer.MIN_VALUE);
      case "setMaxRows", "setMaxFieldSize", "setQueryTimeout" -> (Integer) arguments[0] >= 0;
      default -> false;
    };
  }

  private @Nullable Object answer(String getter) {
    Object value = owner.connection.statementDefault(getter);
    if (value != null) {
      String setter = "s".concat(getter.substring(1));
      for (RecordedCall call : calls) {
        value = call.method().getName().equals(setter) ? call.arguments()[0] : value;
      }
    }
    return value;
  }
}
