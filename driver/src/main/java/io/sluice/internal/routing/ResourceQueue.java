package io.sluice.internal.routing;

import io.sluice.internal.config.QueueSettings;

/**
 * A queue under one version of the settings.
 *
 * @param index its place among that version's queues
 */
public record ResourceQueue(int index, QueueSettings settings, QueueLimits limits) {
  public String name() {
    return settings.name();
  }
}
