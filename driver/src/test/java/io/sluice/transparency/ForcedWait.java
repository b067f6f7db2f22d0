package io.sluice.transparency;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.Workload;
import io.sluice.internal.admission.Limit;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Makes one statement wait. If it gives its connection back, a second borrower looks at every
 * connection of the pool and holds on to one, so that the statement often goes on with another.
 */
final class ForcedWait implements AutoCloseable {
  private static final Workload FULL_QUEUE = Workload.current().withQueue("full");

  /** The queue is filled by a statement on this rig's own database. */
  final Rig queues;

  private int givenBack;

  ForcedWait() throws Exception {
    queues = new Rig(Server.H2, Way.URL, "queue.full.active_statements=1", "deadlock_timeout=60m");
  }

  int givenBack() {
    return givenBack;
  }

  /**
   * Takes the step on this thread, and asserts that the second borrower saw only clean sessions.
   */
  String around(Callable<String> step, Lending lending, Shop shop, String clean) throws Exception {
    Rig.Gate gate = queues.gate();
    Task<String> filler;
    try (var scope = FULL_QUEUE.open()) {
      filler = queues.submit(gate.sql);
    }
    AtomicBoolean done = new AtomicBoolean();
    List<String> seen = new ArrayList<>();
    Task<Connection> second =
        Task.start(
            () -> {
              try {
                Task.until("it waited or ended", () -> done.get() || queues.waiting() == 1);
                return !done.get() && holdsNone() ? lookAtAll(lending, shop, seen) : null;
              } finally {
                gate.open();
              }
            });
    try {
      return FULL_QUEUE.wrap(step).call();
    } finally {
      done.set(true);
      try (Connection held = second.result()) {
        filler.result();
        assertThat(seen).as("what the second borrower saw").allMatch(clean::equals, clean);
      }
    }
  }

  private boolean holdsNone() {
    return queues.engine().limits().stream()
        .noneMatch(limit -> limit.reach() == Limit.Reach.PHYSICAL && limit.used() > 0);
  }

  private Connection lookAtAll(Lending lending, Shop shop, List<String> seen) throws SQLException {
    List<Connection> all = lending.borrow(Lending.POOL_SIZE);
    all.forEach(connection -> seen.add(shop.state(connection)));
    all.remove(givenBack++ % 2).close();
    return all.get(0);
  }

  @Override
  public void close() throws Exception {
    queues.close();
  }
}
