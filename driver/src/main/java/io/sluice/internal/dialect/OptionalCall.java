package io.sluice.internal.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * A call that Sluice makes for its own use, and that a driver need not support. Hive's throws from
 * {@code getURL}, and one that was compiled before JDBC 4, as jTDS was, throws {@link
 * AbstractMethodError}.
 */
public interface OptionalCall<T> {
  @Nullable T call() throws SQLException;

  /**
   * The call's result, or {@code fallback} if it gives null or fails.
   *
   * @throws SQLException if the connection has broken, which says nothing of its driver
   */
  static <T> T orElse(Connection connection, OptionalCall<T> call, T fallback) throws SQLException {
    try {
      T result = call.call();
      return result == null ? fallback : result;
    } catch (SQLException e) {
      if (String.valueOf(e.getSQLState()).startsWith("08") || connection.isClosed()) {
        throw e;
      }
      return fallback;
    } catch (RuntimeException | LinkageError unsupported) {
      return fallback;
    }
  }
}
