package io.sluice.bench.flood;

/** One stream of jobs in a load. */
sealed interface Traffic {
  int CLIENTS = 24;

  Source source();

  interface Source {
    Job next(Turn turn);
  }

  /**
   * The moment at which a job is drawn.
   *
   * @param number grows by one with each of a client's jobs
   * @param flipped true from 2 s before the measured time
   */
  record Turn(Plan plan, int number, boolean flipped) {
    Sales sales() {
      return new Sales(plan);
    }

    Tenants tenants() {
      return new Tenants(plan);
    }
  }

  /** Open loop: jobs fall due at a fixed rate, and each has a thread of its own. */
  record Arrivals(int perSecond, Source source) implements Traffic {}

  /** Closed loop: each client asks again as soon as it has an answer. */
  record Flooding(int clients, Source source) implements Traffic {}

  /** A flood that starts with the measured time. */
  record Onset(Source source) implements Traffic {}

  /** An onset in another application, which has a bare pool and is not measured. */
  record Neighbour(Source source) implements Traffic {}

  static Traffic flood(Source source) {
    return new Flooding(CLIENTS, source);
  }

  static Traffic lookups() {
    return new Arrivals(100, turn -> turn.tenants().lookup());
  }

  static Traffic keyLookups() {
    return new Arrivals(200, turn -> turn.sales().lookup());
  }
}
