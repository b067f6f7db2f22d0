package io.sluice.internal.admission;

import io.sluice.internal.admission.Limit.Reach;
import io.sluice.internal.admission.Scheduler.LocalPermit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jetbrains.lincheck.Lincheck;
import org.junit.jupiter.api.Test;

/**
 * Lincheck's model checker interleaves the lock-free path with the locked one. It rewrites loaded
 * classes, so it runs with the integration tests, away from the engines of the others.
 */
class SchedulerRaceIT {
  private static final int INTERLEAVINGS = Integer.getInteger("interleavings", 100);

  /** A full queue of one, whose statements also need a worker. */
  private static final class Scene {
    final Scheduler scheduler = new Scheduler(() -> 0);
    final Limit slots = new Limit("slots", Reach.QUEUE, 1);
    final Limit workers = new Limit("workers", Reach.DATABASE, 1);
    final QueueState group = new QueueState(QueueState.Purpose.STATEMENTS);
    final Demand demand = Demand.of(group, 25).plus(slots, 1).plus(workers, 1);
    final LocalPermit holder = scheduler.tryAdmit(demand);
    final AtomicInteger grants = new AtomicInteger();
    LocalPermit first;
    LocalPermit second;
    boolean withdrawn;

    LocalPermit arrive(Demand wanted) {
      LocalPermit quick = scheduler.tryAdmit(wanted);
      return quick != null
          ? quick
          : scheduler.admit(wanted, BypassPolicy.ORDINARY, new Count(grants));
    }

    void expectInUse(long count) {
      expect(slots.used() == count && workers.used() == count, "the counts are wrong");
    }
  }

  private record Count(AtomicInteger grants) implements Runnable {
    @Override
    public void run() {
      grants.incrementAndGet();
    }
  }

  @Test
  void aReleaseThatRacesAnArrivalLosesNoWakeUp() {
    explore(
        () -> {
          Scene s = new Scene();
          race(() -> s.holder.release(), () -> s.first = s.arrive(s.demand));
          expect(s.first.held() != null, "it waits though the queue is empty");
          s.expectInUse(1);
        });
  }

  @Test
  void aCancelOrTimeoutThatRacesTheGrantEndsInOneOfTheTwo() {
    explore(
        () -> {
          Scene s = new Scene();
          s.first = s.arrive(s.demand);
          race(() -> s.holder.release(), () -> s.withdrawn = s.first.withdraw());
          expect(s.withdrawn == (s.first.held() == null), "it was both or neither");
          expect(s.grants.get() == (s.withdrawn ? 0 : 1), "it was woken wrongly");
          s.expectInUse(s.withdrawn ? 0 : 1);
        });
  }

  @Test
  void aCloseThatRacesTheEndAndTheTimerFreesEachLimitOnce() {
    explore(
        () -> {
          Scene s = new Scene();
          Limit large = new Limit("large", Reach.DATABASE, 1);
          Demand asLarge = Demand.of(s.group, 25).plus(s.slots, 1).plus(large, 1);
          race(
              () -> s.holder.release(),
              () -> s.holder.release(),
              () -> s.holder.recharge(s.demand, asLarge));
          s.expectInUse(0);
          expect(large.used() == 0, "the large worker leaked");
        });
  }

  @Test
  void aNewcomerNeverTakesAFreedSlotFromAWaiter() {
    explore(
        () -> {
          Scene s = new Scene();
          s.first = s.arrive(s.demand);
          race(() -> s.holder.release(), () -> s.second = s.arrive(s.demand));
          expect(s.first.held() != null && s.second.held() == null, "the order is wrong");
          s.expectInUse(1);
        });
  }

  @Test
  void aNewcomerThatBacksOutOfOneLimitStrandsNobodyWhoWantedIt() {
    explore(
        () -> {
          Scene s = new Scene();
          Limit band = new Limit("band", Reach.QUEUE, 1);
          Demand bandOnly = Demand.of(s.group, 25).plus(band, 1);
          race(
              () -> s.first = s.arrive(bandOnly.plus(s.slots, 1)),
              () -> s.second = s.arrive(bandOnly));
          expect(s.first.held() == null && s.second.held() != null, "the free limit was not given");
        });
  }

  private static void explore(Runnable scene) {
    Lincheck.runConcurrentTest(INTERLEAVINGS, scene);
  }

  private static void race(Runnable... actions) {
    Thread[] threads = new Thread[actions.length];
    for (int i = 0; i < actions.length; i++) {
      threads[i] = new Thread(actions[i]);
      threads[i].start();
    }
    try {
      for (Thread thread : threads) {
        thread.join();
      }
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private static void expect(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }
}
