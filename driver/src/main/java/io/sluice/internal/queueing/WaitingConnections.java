package io.sluice.internal.queueing;

import org.jspecify.annotations.Nullable;

/** The connections of one pool or URL, as far as waiting statements affect them. */
public interface WaitingConnections {
  /** Null for connections that came by a URL, and so are never given back. */
  @Nullable PoolView pool();

  ConnectionHoldingWaiters holdingWaiters();

  /** Called when waiters may have come to hold too many connections. */
  void limitHeldConnections();
}
