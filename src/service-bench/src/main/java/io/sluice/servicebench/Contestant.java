package io.sluice.servicebench;

import java.util.Locale;

/** A way to share ten connections. Its name is also its Spring profile. */
enum Contestant {
  ONE_POOL,
  TWO_POOLS,
  SLUICE,

  /** Sluice with no settings but its own advice, from a run of the same flood. */
  ADVISED;

  String url(String plain) {
    return this == SLUICE || this == ADVISED ? plain.replace("jdbc:", "jdbc:sluice:") : plain;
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
