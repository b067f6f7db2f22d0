package io.sluice.internal.dialect;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Wrapper;
import org.jspecify.annotations.Nullable;

/**
 * A chain of calls into a driver's own API. The driver may be absent, of another version, in
 * another class loader or behind a pool's proxy.
 */
final class DriverCall {
  /** The result when the object is not from this driver, or the driver lacks the call. */
  static final Object UNAVAILABLE = new Object();

  private static final Object[] NO_ARGUMENTS = {};

  private final String typeName;
  private final String[] steps;
  private volatile @Nullable Link link;
  private volatile @Nullable Class<?> stranger;

  @SuppressWarnings("ArrayRecordComponent") // Never compared, and walked on every query.
  private record Link(Class<?> type, AccessibleObject[] members) {}

  /**
   * Each step is a {@code method()}, a {@code method(_)} of one parameter, or a {@code field}. A
   * field of a subclass is written {@code package.Class#field}.
   */
  DriverCall(String typeName, String... steps) {
    this.typeName = typeName;
    this.steps = steps;
  }

  /**
   * The connection under a pool's proxy. A pool that saw Sluice's own statements would take some of
   * their errors for a broken connection, and their success for uncommitted work.
   */
  static Connection unpooled(Connection connection) throws SQLException {
    return connection.unwrap(Connection.class);
  }

  @Nullable Object on(Wrapper target) throws SQLException {
    return on(target, NO_ARGUMENTS);
  }

  @Nullable Object on(Wrapper target, @Nullable Object... arguments) throws SQLException {
    Link known = link;
    if (known == null || !(known.type().isInstance(target) || target.isWrapperFor(known.type()))) {
      known = target.getClass() == stranger ? null : resolve(target);
      if (known == null) {
        stranger = target.getClass();
        return UNAVAILABLE;
      }
      link = known;
    }
    Object value = known.type().isInstance(target) ? target : target.unwrap(known.type());
    try {
      for (AccessibleObject member : known.members()) {
        if (value == null) {
          return UNAVAILABLE;
        }
        if (member instanceof Method method) {
          value = method.invoke(value, method.getParameterCount() == 0 ? NO_ARGUMENTS : arguments);
        } else {
          value = ((Field) member).get(value);
        }
      }
      return value;
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof SQLException own ? own : new SQLException(e.getCause());
    } catch (IllegalAccessException | IllegalArgumentException e) {
      return UNAVAILABLE;
    }
  }

  private @Nullable Link resolve(Wrapper target) throws SQLException {
    Class<?> jdbcType =
        target instanceof Connection
            ? Connection.class
            : target instanceof Statement ? Statement.class : ResultSet.class;
    // Some pools unwrap to their own proxy, whose loader may not see the driver.
    ClassLoader[] loaders = {
      target.unwrap(jdbcType).getClass().getClassLoader(),
      Thread.currentThread().getContextClassLoader(),
      DriverCall.class.getClassLoader()
    };
    for (ClassLoader loader : loaders) {
      try {
        Class<?> type = Class.forName(typeName, false, loader);
        if (target.isWrapperFor(type)) {
          return new Link(type, members(type));
        }
      } catch (ReflectiveOperationException | LinkageError notHere) {
        // The next loader may have it.
      }
    }
    return null;
  }

  private AccessibleObject[] members(Class<?> first) throws ReflectiveOperationException {
    AccessibleObject[] members = new AccessibleObject[steps.length];
    Class<?> type = first;
    for (int i = 0; i < steps.length; i++) {
      if (steps[i].endsWith(")")) {
        Method method = method(type, steps[i]);
        members[i] = method;
        type = method.getReturnType();
      } else {
        int hash = steps[i].indexOf('#');
        if (hash > 0) {
          type = Class.forName(steps[i].substring(0, hash), false, first.getClassLoader());
        }
        Field field = type.getDeclaredField(steps[i].substring(hash + 1));
        members[i] = field;
        type = field.getType();
      }
      members[i].trySetAccessible();
    }
    return members;
  }

  private static Method method(Class<?> type, String step) throws NoSuchMethodException {
    String name = step.substring(0, step.indexOf('('));
    if (step.endsWith("()")) {
      return type.getMethod(name);
    }
    for (Method method : type.getMethods()) {
      if (method.getName().equals(name) && method.getParameterCount() == 1) {
        return method;
      }
    }
    throw new NoSuchMethodException(step);
  }
}
