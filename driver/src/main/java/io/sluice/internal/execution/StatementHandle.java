package io.sluice.internal.execution;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A JDBC statement, as the engine sees it until its {@code execute} returns. */
public interface StatementHandle {
  /** Sets on an EXPLAIN the parameters that the statement has. */
  interface Binder {
    void bind(PreparedStatement explain) throws SQLException;
  }

  /**
   * A text that the statement is about to run.
   *
   * @param binder null for a plain statement
   * @param times how often it runs
   */
  record Part(String sql, @Nullable Binder binder, int times) {}

  /** The value of {@code setQueryTimeout}. */
  int timeoutSeconds();

  boolean wasClosed();

  /** What a cost is asked of, or null if the parameters cannot be bound a second time. */
  @Nullable List<Part> parts(boolean batch);

  /** What may predict its run time: its parameters, else its literals, or a batch's size. */
  List<? extends @Nullable Object> values(boolean batch);

  void warn(String message);

  /** Whether its connection is known to be pinned, with no question to the driver or the pool. */
  boolean isPinned();

  /** Called when it has to wait. Gives its connection back to the pool if that is safe. */
  void giveBackConnection();
}
