package io.sluice.internal.routing;

import io.sluice.internal.config.QueueSettings;

/** A queue under one version of the settings. */
public record ResourceQueue(QueueSettings settings, QueueLimits limits) {
  public String name() {
    return settings.name();
  }
}
