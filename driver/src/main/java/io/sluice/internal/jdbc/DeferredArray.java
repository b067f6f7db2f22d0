package io.sluice.internal.jdbc;

import java.sql.Array;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * The result of {@code createArrayOf} on a connection that has borrowed nothing. The driver never
 * sees it: each wrapper swaps it for the driver's own array.
 */
public abstract class DeferredArray implements Array {
  private final LazyConnection connection;
  private final String typeName;
  private final Object[] elements;
  private @Nullable Array real;
  private boolean freed;

  DeferredArray(LazyConnection connection, String typeName, Object[] elements) {
    this.connection = connection;
    this.typeName = typeName;
    this.elements = elements;
  }

  static DeferredArray create(LazyConnection connection, String typeName, Object[] elements) {
    return Delegating.notGenerated();
  }

  final Array delegate() throws SQLException {
    if (real == null) {
      real = createOn(connection.delegate());
      if (freed) {
        real.free();
      }
    }
    return real;
  }

  /** Whether the array is still just the elements that it was made from. */
  final boolean isUntouched() {
    return real == null && !freed;
  }

  final Array createOn(Connection target) throws SQLException {
    return target.createArrayOf(typeName, elements);
  }

  /** An array's rows are the driver's, as they are when the array is. */
  final @Nullable Object outward(@Nullable Object value) {
    return value;
  }

  @Override
  public void free() throws SQLException {
    freed = true;
    if (real != null) {
      real.free();
    }
  }
}
