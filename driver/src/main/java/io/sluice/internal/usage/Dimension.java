package io.sluice.internal.usage;

/** What statistics can be grouped by. */
public enum Dimension {
  DIGEST,
  TAG,
  TENANT,
  QUEUE
}
