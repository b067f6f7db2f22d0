package io.sluice.internal.jdbc;

import io.sluice.internal.execution.Session;
import java.sql.Array;
import java.sql.SQLException;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The arrays that one connection has made from plain values. The application holds the driver's own
 * array, which belongs to one pooled connection, so on a later one an equal array takes its place.
 */
final class PlainArrays {
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Source(String typeName, Object[] elements) {}

  private final IdentityHashMap<Object, Source> sources = new IdentityHashMap<>(2);

  /** For each of the application's arrays, the one that belongs to the current connection. */
  private final IdentityHashMap<Object, Array> current = new IdentityHashMap<>(2);

  private long bytes;

  /** Returns false if the array could not be made again. */
  boolean add(Array array, String typeName, Object @Nullable [] elements) {
    bytes += elements == null ? 0 : Snapshots.bytes(elements);
    if (bytes <= CallLog.MOST_BYTES && Snapshots.of(elements) instanceof Object[] copy) {
      sources.put(array, new Source(typeName, copy));
      current.put(array, array);
      return true;
    }
    return false;
  }

  boolean contains(@Nullable Object value) {
    return sources.containsKey(value);
  }

  /** The value itself if it is none of them. */
  @Nullable Object elementsOf(@Nullable Object value) {
    Source source = sources.get(value);
    return source == null ? value : source.elements;
  }

  void connectionGivenBack() {
    current.clear();
  }

  @Nullable Object current(@Nullable Object value, Session session) throws SQLException {
    Source source = value instanceof Array ? sources.get(value) : null;
    if (source == null) {
      return value;
    }
    if (!current.containsKey(value)) {
      current.put(value, session.connection().createArrayOf(source.typeName, source.elements));
    }
    return current.get(value);
  }
}
