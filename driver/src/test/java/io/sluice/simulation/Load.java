package io.sluice.simulation;

import java.util.List;

/** A source of requests. It is spread evenly over a scenario's pods unless it names its own. */
record Load(Pattern pattern, List<Request> byTurns, double startSecond, Place place) {
  sealed interface Pattern {}

  /** Requests that arrive at random, each on a thread of its own. */
  record Arrivals(double perSecond) implements Pattern {}

  /** Threads that ask again as soon as they have an answer. */
  record Clients(int count) implements Pattern {}

  enum Place {
    SHARED_PODS,
    OWN_POD,

    /** It has no Sluice and a connection for each request, and is left out of the figures. */
    OTHER_APPLICATION
  }

  static Load arrivals(double perSecond, Request... byTurns) {
    return new Load(new Arrivals(perSecond), List.of(byTurns), 0, Place.SHARED_PODS);
  }

  static Load clients(int count, Request... byTurns) {
    return new Load(new Clients(count), List.of(byTurns), 0, Place.SHARED_PODS);
  }

  Load from(double second) {
    return new Load(pattern, byTurns, second, place);
  }

  Load in(Place other) {
    return new Load(pattern, byTurns, startSecond, other);
  }

  Request request(int turn) {
    return byTurns.get(turn % byTurns.size());
  }
}
