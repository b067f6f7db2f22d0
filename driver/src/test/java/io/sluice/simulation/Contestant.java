package io.sluice.simulation;

import java.util.Map;

/** How each pod of a scenario reaches the database. */
sealed interface Contestant {
  /** Sluice above one pool, with autopilot on and no other setting. */
  record Autopilot(int poolSize) implements Contestant {}

  /** Sluice above one pool, with these settings. */
  record Configured(int poolSize, Map<String, String> settings) implements Contestant {}

  record OnePool(int size) implements Contestant {}

  /** Pools split by someone who knows which requests are lookups. */
  record TwoPools(int forLookups, int forFlood) implements Contestant {}
}
