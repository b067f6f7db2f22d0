package io.sluice.internal.pool;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Calls a pool's public methods by name. */
final class PoolMethods {
  private PoolMethods() {}

  /**
   * Follows a chain of getters, each on the declared type of the one before.
   *
   * @return null also if one of them fails, or this version of the pool lacks it
   */
  static @Nullable Object get(Object target, String... getters) {
    Object value = target;
    Class<?> type = target.getClass();
    try {
      for (int i = 0; i < getters.length && value != null; i++) {
        Method getter = type.getMethod(getters[i]);
        value = getter.invoke(value);
        type = getter.getReturnType();
      }
      return value;
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }

  static boolean is(Object target, String... getters) {
    return Boolean.TRUE.equals(get(target, getters));
  }

  /** A getter's number, or {@link PoolAdapter#NONE} unless it is above 0. */
  static long positive(Object target, String... getters) {
    return get(target, getters) instanceof Number number && number.longValue() > 0
        ? number.longValue()
        : PoolAdapter.NONE;
  }

  /** Calls a method of one parameter, and throws what it throws. */
  static <A> Object call(Object target, String name, Class<A> parameter, A argument)
      throws SQLException {
    try {
      return target.getClass().getMethod(name, parameter).invoke(target, argument);
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof SQLException own ? own : new SQLException(e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new SQLException("This version of the pool has no usable " + name, e);
    }
  }
}
