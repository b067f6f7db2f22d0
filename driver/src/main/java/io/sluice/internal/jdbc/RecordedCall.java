package io.sluice.internal.jdbc;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.sql.CallableStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A call that a statement has taken, kept so that it can be made on another.
 *
 * @param signature the method, as in {@code setInt(int,int)}
 * @param given the application's own arguments
 * @param copies the same as they were at the call, or null if one of them could not be copied
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record RecordedCall(
    String signature, @Nullable Object[] given, @Nullable Object @Nullable [] copies) {
  /** Loaded at the first replay, since most applications never make one. */
  private static final class Methods {
    static final Map<String, Method> BY_SIGNATURE = new HashMap<>();

    static {
      for (Method method : CallableStatement.class.getMethods()) {
        BY_SIGNATURE.put(signature(method), method);
      }
    }
  }

  static String signature(Method method) {
    return Arrays.stream(method.getParameterTypes())
        .map(Class::getSimpleName)
        .collect(Collectors.joining(",", method.getName() + "(", ")"));
  }

  /** Copies the arguments that could change. */
  static RecordedCall of(String signature, @Nullable Object[] given, Pinning pinning) {
    @Nullable Object[] copies = given;
    for (int i = 0; i < given.length; i++) {
      Object copy = Snapshots.of(given[i]);
      if (copy == Snapshots.IMPOSSIBLE) {
        if (!pinning.canRecreate(given[i])) {
          return new RecordedCall(signature, given, null);
        }
      } else if (copy != given[i]) {
        copies = copies == given ? given.clone() : copies;
        copies[i] = copy;
      }
    }
    return new RecordedCall(signature, given, copies);
  }

  boolean setsParameter() {
    return given.length >= 2 && signature.startsWith("set");
  }

  /** Equal for calls of which the later one replaces the earlier. */
  Object key() {
    return setsParameter()
        ? requireNonNull(given[0])
        : given.length >= 2 ? Arrays.asList("out", given[0]) : signature;
  }

  /** The value that it gives a parameter. */
  @Nullable Object value() {
    return signature.startsWith("setNull(") ? null : arguments()[1];
  }

  /** Whether the application has not changed a value since the call. */
  boolean isUnchanged() {
    return Arrays.deepEquals(given, copies);
  }

  Method method() {
    return requireNonNull(Methods.BY_SIGNATURE.get(signature));
  }

  /** The same value for the parameter of another index. */
  RecordedCall at(int index) {
    @Nullable Object[] moved = arguments().clone();
    moved[0] = index;
    return new RecordedCall(signature, moved, moved);
  }

  /** The call with the application's own objects, for a driver that reads them only later. */
  RecordedCall uncopied() {
    return new RecordedCall(signature, given, given);
  }

  void replayOn(Statement target, Pinning pinning) throws SQLException {
    @Nullable Object[] arguments = arguments().clone();
    for (int i = 0; i < arguments.length; i++) {
      arguments[i] = pinning.current(arguments[i]);
    }
    Proxies.invoke(target, method(), arguments);
  }

  private @Nullable Object[] arguments() {
    return copies == null ? given : copies;
  }
}
