package io.sluice.internal.jdbc;

import java.sql.SQLException;
import java.sql.Wrapper;
import org.jspecify.annotations.Nullable;

/** A wrapper whose plain delegation is generated. The generated methods call these three. */
public abstract class Delegating implements Wrapper {
  Delegating() {}

  /** What calls go to. Each subclass narrows the type to its own interface. */
  abstract Wrapper delegate() throws SQLException;

  /** Applied to each returned value that may be a result set. */
  @Nullable Object outward(@Nullable Object value) throws SQLException {
    return value;
  }

  /** Applied to each argument that may be an array which the driver has not made yet. */
  @Nullable Object inward(@Nullable Object value) throws SQLException {
    return value instanceof DeferredArray array ? array.delegate() : value;
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    if (type != null && type.isInstance(this)) {
      return type.cast(this);
    }
    Wrapper delegate = delegate();
    return type != null && type.isInstance(delegate) ? type.cast(delegate) : delegate.unwrap(type);
  }

  @Override
  public boolean isWrapperFor(Class<?> type) throws SQLException {
    return (type != null && type.isInstance(this)) || wraps(delegate(), type);
  }

  static boolean wraps(Wrapper delegate, Class<?> type) throws SQLException {
    return (type != null && type.isInstance(delegate)) || delegate.isWrapperFor(type);
  }

  /** The body of each {@code create} method until the build gives it its constructor call. */
  @SuppressWarnings({"DoNotCallSuggester", "TypeParameterUnusedInFormals"})
  static <T> T notGenerated() {
    throw new AssertionError("Sluice was compiled without Maven's process-classes phase");
  }
}
