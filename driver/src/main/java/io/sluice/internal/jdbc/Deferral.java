package io.sluice.internal.jdbc;

import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.sql.Date;
import java.sql.Statement;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Whether a {@link CallRecorder} can put a call off until the driver has the statement. */
enum Deferral {
  /** Every driver takes it. */
  ALWAYS,
  /** Drivers differ on whether they take calls of its {@link #kind}. */
  IF_SUPPORTED,
  /** It returns something, or the driver is likely to refuse it. */
  NEVER;

  /** What {@code setObject} has had to take since JDBC 1. */
  private static final Set<Class<?>> STANDARD =
      Set.of(
          String.class,
          Boolean.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class,
          BigDecimal.class,
          byte[].class,
          Date.class,
          Time.class,
          Timestamp.class);

  static Deferral of(
      Method method, @Nullable Object[] arguments, Class<? extends Statement> type, int maxRows) {
    int first = arguments.length > 0 && arguments[0] instanceof Integer number ? number : -1;
    if (RecordedCall.setsParameter(method, arguments)) {
      return first <= 0 ? NEVER : isStandard(method, arguments) ? ALWAYS : IF_SUPPORTED;
    }
    return switch (method.getName()) {
      case "clearBatch",
          "clearParameters",
          "closeOnCompletion",
          "setPoolable",
          "setEscapeProcessing" ->
          ALWAYS;
      case "addBatch" -> type == Statement.class && arguments[0] != null ? ALWAYS : NEVER;
      case "registerOutParameter" -> first > 0 ? IF_SUPPORTED : NEVER;
      case "setFetchDirection" -> IF_SUPPORTED;
      case "setFetchSize" -> {
        if (first == Integer.MIN_VALUE) { // MySQL's way to ask for a stream.
          yield IF_SUPPORTED;
        }
        yield first >= 0 && (maxRows == 0 || first <= maxRows) ? ALWAYS : NEVER;
      }
      case "setMaxRows", "setMaxFieldSize", "setQueryTimeout" -> first >= 0 ? ALWAYS : NEVER;
      default -> NEVER;
    };
  }

  /** Equal for calls that differ only in a parameter's index and value. */
  static Object kind(RecordedCall call) {
    @Nullable Object[] arguments = call.arguments();
    @Nullable Object[] kind = Arrays.copyOf(arguments, arguments.length + 1);
    kind[arguments.length] = call.method();
    if (arguments.length > 1) {
      kind[0] = null;
      String name = call.method().getName();
      if (name.startsWith("set") && !name.equals("setNull") && arguments[1] != null) {
        kind[1] = arguments[1].getClass();
      }
    }
    return Arrays.asList(kind);
  }

  private static boolean isStandard(Method setter, @Nullable Object[] arguments) {
    Object value = arguments[1];
    return switch (setter.getName()) {
      case "setShort",
          "setByte",
          "setFloat",
          "setBytes",
          "setDate",
          "setTime",
          "setTimestamp",
          "setArray" ->
          true;
      case "setObject" ->
          arguments.length == 2 && (value == null || STANDARD.contains(value.getClass()));
      case "setNull" ->
          value instanceof Integer type
              && ((type >= Types.BIT && type <= Types.VARCHAR)
                  || (type >= Types.DATE && type <= Types.TIMESTAMP));
      default -> false;
    };
  }
}
