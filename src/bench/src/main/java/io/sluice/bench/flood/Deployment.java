package io.sluice.bench.flood;

import java.time.Duration;

/** The applications that send a load, their pools, and their way to the database. */
enum Deployment {
  ONE_APPLICATION,
  POOL_OF_40,
  ONE_SECOND_TIMEOUT,
  /** Four applications that share nothing, each with a quarter of all traffic. */
  PODS,
  /** The flood in one application, and the arrivals in another. */
  WORKER,
  /** A relay adds 12 ms to each round trip. */
  REMOTE,
  /** A relay stops forwarding for a while. */
  STALLING;

  int applications() {
    return this == PODS ? 4 : this == WORKER ? 2 : 1;
  }

  /** The application of a flooding client. The first always has some. */
  int ofClient(int client) {
    return this == PODS ? client % applications() : 0;
  }

  int ofArrival(int number) {
    return this == WORKER ? 1 : ofClient(number);
  }

  int poolSize() {
    return this == POOL_OF_40 ? 40 : 10;
  }

  /** By default long enough that no contestant fails a job for having waited. */
  Duration connectionTimeout() {
    return this == ONE_SECOND_TIMEOUT ? Duration.ofSeconds(1) : Duration.ofMinutes(5);
  }

  boolean hasRelay() {
    return this == REMOTE || this == STALLING;
  }

  Duration addedRoundTrip() {
    return Duration.ofMillis(this == REMOTE ? 12 : 0);
  }
}
