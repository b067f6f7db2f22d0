package io.sluice.internal.engine;

import java.lang.ref.WeakReference;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Stands for the statement of a stream that nobody reads. The statement itself leads to its
 * connection, so a connection that the application has dropped could never be collected and closed.
 */
record UnreadWork(WeakReference<Work> statement, Statement running, int timeoutSeconds)
    implements Work {

  static Work of(Work work) {
    return work instanceof UnreadWork
        ? work
        : new UnreadWork(new WeakReference<>(work), work.running(), work.timeoutSeconds());
  }

  @Override
  public boolean is(Work other) {
    return statement.refersTo(other);
  }

  @Override
  public boolean wasClosed() {
    Work work = statement.get();
    return work == null || work.wasClosed();
  }

  @Override
  public @Nullable List<Part> parts(boolean batch) {
    throw new IllegalStateException("A cost is asked before the statement starts");
  }

  @Override
  public void warn(String message) {
    throw new IllegalStateException("A warning is given before the statement starts");
  }

  @Override
  public void giveBackConnection() {
    throw new IllegalStateException("A statement waits before it starts");
  }
}
