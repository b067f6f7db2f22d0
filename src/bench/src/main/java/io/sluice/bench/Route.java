package io.sluice.bench;

import java.util.Locale;

/** How an operation comes by its connection. */
public enum Route {
  /** It uses one that stays open. */
  URL,
  /** It takes one from the layer over HikariCP, and closes it. */
  DATASOURCE;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
