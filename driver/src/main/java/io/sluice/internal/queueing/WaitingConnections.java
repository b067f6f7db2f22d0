package io.sluice.internal.queueing;

import org.jspecify.annotations.Nullable;

/** The connections of one pool or URL, as far as waiting statements affect them. */
public interface WaitingConnections {
  /** Null for connections that came by a URL, and so are never given back. */
  @Nullable PoolView pool();

  ConnectionHoldingWaiters holdingWaiters();

  /** Called when a statement has begun to wait with its connection. */
  default void limitHeldConnections() {}
}
