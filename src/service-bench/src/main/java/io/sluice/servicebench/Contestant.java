package io.sluice.servicebench;

import java.util.Locale;

/** A way to share ten connections. Its name is also its Spring profile. */
enum Contestant {
  ONE_POOL,
  TWO_POOLS,
  SLUICE;

  String url(String plain) {
    return this == SLUICE ? "jdbc:sluice:" + plain.substring("jdbc:".length()) : plain;
  }

  /** No target rests on the single pool, so one run of it is enough. */
  int runs(Plan plan) {
    return this == ONE_POOL ? 1 : plan.runs();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
