package io.sluice.demo;

import org.jspecify.annotations.Nullable;

/** One query, in milliseconds since its run began. It waited from due to started, and then ran. */
public record Span(int client, double due, double started, double ended, @Nullable String error) {
  double latency() {
    return ended - due;
  }
}
