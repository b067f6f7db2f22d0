package io.sluice.internal.jdbc;

import java.io.InputStream;
import java.io.Reader;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.SQLXML;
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

  /** About what an object takes on the heap, apart from any text or elements. */
  private static final int BYTES_PER_OBJECT = 32;

  private Snapshots() {}

  /** Whether a value lives in its connection, or is used up by reading it. */
  static boolean isStreamOrLob(@Nullable Object value) {
    // Testing for a class is much quicker than failing a test for an interface.
    if (value instanceof String || value instanceof Number) {
      return false;
    }
    return value instanceof InputStream
        || value instanceof Reader
        || value instanceof Blob
        || value instanceof Clob
        || value instanceof SQLXML;
  }

  /** About how much heap it takes to keep these values. */
  static long bytes(@Nullable Object[] values) {
    long sum = BYTES_PER_OBJECT * (1L + values.length);
    for (Object value : values) {
      if (value instanceof String text) {
        sum += text.length();
      } else if (!(value instanceof Number) && value != null) {
        sum += bytesInside(value);
      }
    }
    return sum;
  }

  private static long bytesInside(Object value) {
    if (value instanceof Object[] elements) {
      return bytes(elements);
    } else if (value.getClass().isArray()) {
      return Array.getLength(value) * (value instanceof byte[] ? 1L : Long.BYTES);
    }
    return value instanceof Calendar ? 16 * BYTES_PER_OBJECT : 0;
  }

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
    return value.getClass().getPackageName().equals("java.time") ? value : IMPOSSIBLE;
  }

  private static Object ofArray(Object array) {
    int length = Array.getLength(array);
    Object copy = Array.newInstance(array.getClass().getComponentType(), length);
    System.arraycopy(array, 0, copy, 0, length);
    if (copy instanceof Object[] elements) {
      for (int i = 0; i < length; i++) {
        Object element = of(elements[i]);
        if (element == IMPOSSIBLE) {
          return IMPOSSIBLE;
        }
        elements[i] = element;
      }
    }
    return copy;
  }
}
