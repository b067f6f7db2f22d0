package io.sluice.internal.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A call on a statement, kept so that it can be made on another. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record RecordedCall(Method method, @Nullable Object[] arguments) {
  static final Object[] NO_ARGUMENTS = {};

  /** Whether a method sets a parameter by its index. */
  static boolean setsParameter(Method method, @Nullable Object[] arguments) {
    return arguments.length >= 2
        && arguments[0] instanceof Integer
        && method.getName().startsWith("set");
  }

  static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(
            RecordedCall.class.getClassLoader(), new Class<?>[] {type}, handler));
  }

  /**
   * Returns a statement that passes each call on to {@code target}, and then reports those that set
   * or clear parameters.
   */
  static <T extends Statement> T tap(
      Class<T> type, Statement target, Consumer<RecordedCall> onSet, Runnable onClear) {
    return proxy(
        type,
        (proxy, method, given) -> {
          Object[] arguments = given == null ? NO_ARGUMENTS : given;
          Object result = invoke(target, method, arguments);
          if (setsParameter(method, arguments)) {
            onSet.accept(new RecordedCall(method, arguments));
          } else if (method.getName().equals("clearParameters")) {
            onClear.run();
          }
          return result;
        });
  }

  /** Makes the call, and throws what the target throws. */
  static @Nullable Object invoke(Object target, Method method, @Nullable Object[] arguments)
      throws SQLException {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof SQLException cause) {
        throw cause;
      } else if (e.getCause() instanceof RuntimeException cause) {
        throw cause;
      } else if (e.getCause() instanceof Error cause) {
        throw cause;
      }
      throw new SQLException(e.getCause());
    } catch (IllegalAccessException e) {
      throw new LinkageError("The methods of java.sql are public", e);
    }
  }

  /** The same value for the parameter of another index. */
  RecordedCall at(int index) {
    @Nullable Object[] moved = arguments.clone();
    moved[0] = index;
    return new RecordedCall(method, moved);
  }

  @Nullable Object replayOn(Statement target) throws SQLException {
    @Nullable Object[] actual = arguments;
    if (actual.length > 1 && actual[1] instanceof DeferredArray array) {
      actual = actual.clone();
      actual[1] = array.createOn(target.getConnection());
    }
    return invoke(target, method, actual);
  }
}
