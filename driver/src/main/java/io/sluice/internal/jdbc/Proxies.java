package io.sluice.internal.jdbc;

import io.sluice.internal.admin.Failure;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.sql.Wrapper;
import org.jspecify.annotations.Nullable;

/** What the dynamic proxies share. They stand only where the driver has no object. */
final class Proxies {
  static final Object[] NO_ARGUMENTS = {};

  private Proxies() {}

  static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(Proxies.class.getClassLoader(), new Class<?>[] {type}, handler));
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

  /** Whether {@link #answer} has the method, for a proxy that wraps nothing. */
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
    return Failure.UNSUPPORTED.because(
        "Sluice's own statements and their results have no " + method.getName());
  }
}
