package io.sluice.internal.jdbc;

import java.sql.SQLException;
import java.sql.Wrapper;
import org.jspecify.annotations.Nullable;

/**
 * A wrapper whose plain delegation is generated. {@code DelegationGenerator} says which of these
 * methods the generated ones call.
 */
public abstract class Delegating implements Wrapper {
  Delegating() {}

  /** What calls go to. Each subclass narrows the type to its own interface. */
  abstract Wrapper delegate() throws SQLException;

  abstract Pinning pinning();

  /** Applied to each returned value that may belong to the real connection. */
  @Nullable Object outward(@Nullable Object value) {
    pinning().handedOut(value);
    return value;
  }

  /** Applied to each argument that may be a stream, or an array of an earlier real connection. */
  final @Nullable Object inward(@Nullable Object value) throws SQLException {
    return pinning().current(value);
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    if (type != null && type.isInstance(this)) {
      return type.cast(this);
    }
    Wrapper delegate = delegate();
    T inside =
        type != null && type.isInstance(delegate) ? type.cast(delegate) : delegate.unwrap(type);
    pinning().unwrapped();
    return inside;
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
