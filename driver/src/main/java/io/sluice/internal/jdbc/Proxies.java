package io.sluice.internal.jdbc;

import java.lang.reflect.Method;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Wrapper;

/** The methods of {@link Object} and {@link Wrapper}, for a proxy that wraps nothing. */
final class Proxies {
  private Proxies() {}

  static boolean answers(Method method) {
    return method.getDeclaringClass() == Object.class
        || method.getDeclaringClass() == Wrapper.class;
  }

  static Object answer(Object proxy, Method method, Object[] arguments, String description)
      throws SQLException {
    boolean isInstance =
        arguments.length == 1 && arguments[0] instanceof Class<?> type && type.isInstance(proxy);
    return switch (method.getName()) {
      case "equals" -> proxy == arguments[0];
      case "hashCode" -> System.identityHashCode(proxy);
      case "toString" -> description;
      case "isWrapperFor" -> isInstance;
      default -> {
        if (!isInstance) {
          throw new SQLException("There is no " + arguments[0] + " in " + description);
        }
        yield proxy;
      }
    };
  }

  static SQLException unsupported(Method method) {
    return new SQLFeatureNotSupportedException(
        "Sluice's own statements and their results have no " + method.getName(), "0A000");
  }
}
