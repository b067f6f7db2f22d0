package io.sluice.internal.monitor;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Something that an operator can see in a queue and cancel: a statement, or a waiting checkout. */
public interface Work {
  /** Null once it has ended. */
  @Nullable Activity activity();

  /** Does {@code CANCEL STATEMENT}. */
  void cancelByOperator() throws SQLException;

  /** Makes a waiter look again at its settings, and at whether it was cancelled or closed. */
  void wake();
}
