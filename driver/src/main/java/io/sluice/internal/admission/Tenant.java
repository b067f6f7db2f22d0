package io.sluice.internal.admission;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One tenant of one queue, for as long as it has a statement waiting or counted. Statements with no
 * tenant share one that has no name and no limit.
 *
 * <p>A tenant seats only its first waiter in each lane, and none while its own limit is full, so
 * tenants that cannot run cost the scheduler nothing. Each change that could move a waiter in the
 * order happens between {@link #unseat} and {@link #seat}.
 */
final class Tenant {
  final @Nullable String name;
  final Limit limit;
  int references;
  private final List<Line> lines = new ArrayList<>(1);
  private long lastTurn;

  Tenant(@Nullable String name, long capacity) {
    this.name = name;
    this.limit = Limit.ofTenant(capacity);
  }

  long lastTurn() {
    return lastTurn;
  }

  void add(Waiter waiter, Lane lane) {
    Line line = lineIn(lane);
    line.add(waiter);
    if (line.seated == null || waiter.compareTo(line.seated) < 0) {
      unseat();
      seat();
    }
  }

  void remove(Waiter waiter, Lane lane) {
    unseat();
    Line line = lineIn(lane);
    line.remove(waiter);
    if (line.first() == null) {
      lines.remove(line);
    }
    seat();
  }

  /** Sends this tenant's waiters behind those that other tenants have now. */
  void tookTurn(long turn, int charge) {
    unseat();
    lastTurn = turn;
    limit.add(charge);
    seat();
  }

  void refund() {
    tookTurn(lastTurn, -1);
  }

  void resize(long capacity) {
    unseat();
    limit.resize(name == null ? Limit.NONE : capacity, 1);
    seat();
  }

  private Line lineIn(Lane lane) {
    for (Line line : lines) {
      if (line.lane == lane) {
        return line;
      }
    }
    Line line = new Line(lane);
    lines.add(line);
    return line;
  }

  private void unseat() {
    for (Line line : lines) {
      if (line.seated != null) {
        line.lane.seated.remove(line.seated);
        line.seated = null;
      }
    }
  }

  private void seat() {
    for (Line line : lines) {
      if (line.lane.key.passesTenant() || limit.fitsOne()) {
        line.seated = requireNonNull(line.first());
        line.lane.seated.add(line.seated);
      }
    }
  }
}
