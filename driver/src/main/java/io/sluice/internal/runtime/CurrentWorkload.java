package io.sluice.internal.runtime;

import org.jspecify.annotations.Nullable;

/**
 * Each thread's {@code Workload}. It is kept here for those that must set it with no scope. It is
 * null outside a scope, so that a container's thread never keeps this class loader alive.
 */
public final class CurrentWorkload {
  public static final ThreadLocal<@Nullable Object> OF_THREAD = new ThreadLocal<>();

  private CurrentWorkload() {}
}
