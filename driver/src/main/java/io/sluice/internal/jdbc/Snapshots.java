package io.sluice.internal.jdbc;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Calendar;
import java.util.Date;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Copies a parameter as it is now, since the application may change it before it is bound. */
final class Snapshots {
  /**
   * Stands for a value that cannot be copied: a stream, a LOB or a type that Sluice does not know.
   */
  static final Object IMPOSSIBLE = new Object();

  private static final Set<Class<?>> IMMUTABLE =
      Set.of(
          Short.class,
          Byte.class,
          Double.class,
          Float.class,
          Boolean.class,
          Character.class,
          BigDecimal.class,
          BigInteger.class,
          UUID.class);

  private Snapshots() {}

  @SuppressWarnings("JavaUtilDate") // JDBC's date types extend it.
  static @Nullable Object of(@Nullable Object value) {
    if (value instanceof Integer || value instanceof Long || value instanceof String) {
      return value; // Most are, and these tests are much quicker than the set.
    } else if (value == null || IMMUTABLE.contains(value.getClass()) || value instanceof Enum<?>) {
      return value;
    } else if (value instanceof Date date) {
      return date.clone();
    } else if (value instanceof Calendar calendar) {
      return calendar.clone();
    } else if (value.getClass().isArray()) {
      return ofArray(value);
    }
    boolean immutable =
        value instanceof DeferredArray array
            ? array.isUntouched()
            : value.getClass().getPackageName().equals("java.time");
    return immutable ? value : IMPOSSIBLE;
  }

  private static Object ofArray(Object array) {
    int length = Array.getLength(array);
    Object copy = Array.newInstance(array.getClass().getComponentType(), length);
    System.arraycopy(array, 0, copy, 0, length);
    return copy instanceof Object[] elements && !replaceAll(elements) ? IMPOSSIBLE : copy;
  }

  /** Replaces each value that can be copied by its copy, and tells whether all could. */
  static boolean replaceAll(@Nullable Object[] values) {
    boolean all = true;
    for (int i = 0; i < values.length; i++) {
      Object copy = of(values[i]);
      if (copy == IMPOSSIBLE) {
        all = false;
      } else {
        values[i] = copy;
      }
    }
    return all;
  }
}
