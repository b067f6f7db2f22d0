package io.sluice.internal.routing;

import io.sluice.internal.config.QueueSettings;
import org.jspecify.annotations.Nullable;

/** A queue under one version of the settings. */
public record ResourceQueue(
    QueueSettings settings, QueueLimits limits, @Nullable ResourceQueue parent) {
  public String name() {
    return settings.name();
  }

  /** Whether its work counts against the limits of the queue of this name. */
  public boolean countsIn(@Nullable String queue) {
    return name().equals(queue) || (parent != null && parent.name().equals(queue));
  }
}
