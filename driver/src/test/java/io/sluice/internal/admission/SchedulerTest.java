package io.sluice.internal.admission;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.internal.admission.Limit.Reach;
import io.sluice.internal.admission.Scheduler.LocalPermit;
import io.sluice.testing.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SchedulerTest {
  private static final long SECOND = 1_000_000_000;
  private static final BypassPolicy IN_TRANSACTION = new BypassPolicy(limit -> false, false, true);
  private static final BypassPolicy LOCK_HOLDER = new BypassPolicy(limit -> false, true, true);

  private long now = -7 * SECOND;
  private final Scheduler scheduler = new Scheduler(() -> now);
  private final QueueState group = new QueueState(QueueState.Purpose.STATEMENTS);
  private final Limit slots = new Limit("slots", Reach.QUEUE, 1);
  private final Limit memory = new Limit("memory", Reach.QUEUE, 100);
  private final Limit pool = new Limit("pool", Reach.PHYSICAL, 1);
  private final List<String> started = new ArrayList<>();

  private Demand slot(int priority) {
    return Demand.of(group, priority).plus(slots, 1);
  }

  private Demand bytes(long amount) {
    return Demand.of(group, 25).plus(memory, amount);
  }

  private LocalPermit arrive(String name, Demand demand) {
    return arrive(name, demand, BypassPolicy.ORDINARY);
  }

  private LocalPermit arrive(String name, Demand demand, BypassPolicy bypass) {
    LocalPermit quick = scheduler.tryAdmit(demand);
    if (quick != null) {
      started.add(name);
      return quick;
    }
    return scheduler.admit(demand, bypass, () -> started.add(name));
  }

  /** Any pending permit can have the scheduler look at all waiters. */
  private void bypassStalled() {
    scheduler
        .admit(
            Demand.of(new QueueState(QueueState.Purpose.STATEMENTS), 0),
            BypassPolicy.ORDINARY,
            () -> {})
        .bypassStalled(SECOND, false);
  }

  /** Ends whichever of these runs, until none does. */
  private void drain(List<LocalPermit> permits) {
    while (permits.stream().anyMatch(permit -> permit.held() != null)) {
      permits.forEach(LocalPermit::release);
    }
  }

  @Test
  void theHighestPriorityGoesFirstAndThenTheOldest() {
    drain(
        List.of(
            arrive("first", slot(0)),
            arrive("old", slot(6)),
            arrive("high", slot(8)),
            arrive("new", slot(6))));
    assertThat(started).containsExactly("first", "high", "old", "new");
    assertThat(slots.used()).isZero();
  }

  @Test
  void aDecisionTakesEverythingOrNothing() {
    arrive("holder", bytes(100));
    arrive("both", slot(25).plus(memory, 1));
    assertThat(slots.used()).isZero();
    arrive("slot only", slot(0));
    assertThat(started).containsExactly("holder", "slot only");
  }

  @Test
  void aSlotThatIsKeptForAWaiterIsSoInAPartOfALimitToo() {
    Limit workers = new Limit("workers", Reach.DATABASE, 1);
    scheduler.resize(slots, 6);
    scheduler.divide(slots, 3);
    arrive("worker", Demand.of(new QueueState(QueueState.Purpose.STATEMENTS), 25).plus(workers, 1));
    arrive("first", slot(25));
    LocalPermit second = arrive("second", slot(25));
    arrive("needs both", slot(25).plus(workers, 1));
    second.release();
    arrive("later", slot(25));
    assertThat(started).containsExactly("worker", "first", "second");
  }

  @Test
  void ofTwoThatWaitElsewhereAndRaceForTheLastPlaceJustOneGetsIt() {
    Demand demand = slot(25).waitingIn(new Limit("room", Reach.QUEUE, 1));
    CyclicBarrier together = new CyclicBarrier(2);
    Callable<Integer> racer =
        () -> {
          int places = 0;
          for (int round = 0; round < 2000; round++) {
            together.await();
            boolean entered = scheduler.enterQueue(demand, BypassPolicy.ORDINARY) == null;
            together.await();
            if (entered) {
              places++;
              scheduler.leaveQueue(demand);
            }
          }
          return places;
        };
    Task<Integer> one = Task.start(racer);
    assertThat(Task.start(racer).result() + one.result()).isEqualTo(2000);
  }

  /** Were each check to look at all of them, this would take hours. */
  @Test
  void aHundredThousandWaitersThatMayPassAStallCanEachCheckForOne() {
    arrive("holder", slot(25));
    List<LocalPermit> waiters =
        IntStream.range(0, 100_000)
            .mapToObj(i -> arrive("waiter " + i, slot(25), IN_TRANSACTION))
            .toList();
    now += SECOND;
    for (int i = waiters.size() - 1; i >= 0; i--) {
      waiters.get(i).bypassStalled(SECOND, false);
    }
    assertThat(started).containsExactly("holder", "waiter 0");
  }

  @Test
  void aHeavyWaiterIsNotStarvedByLightOnes() {
    LocalPermit light = arrive("light", bytes(10));
    LocalPermit heavy = arrive("heavy", bytes(95));
    arrive("later", bytes(10));
    assertThat(started).containsExactly("light");
    light.release();
    assertThat(started).containsExactly("light", "heavy");
    heavy.release();
    assertThat(started).containsExactly("light", "heavy", "later");
  }

  @Test
  void aReservationYieldsToAHigherPriorityAndEndsWithItsWaiter() {
    arrive("light", bytes(10));
    LocalPermit heavy = arrive("heavy", bytes(95));
    arrive("later", bytes(10));
    arrive("urgent", Demand.of(group, 30).plus(memory, 10));
    assertThat(heavy.withdraw()).isTrue();
    assertThat(started).containsExactly("light", "urgent", "later");
  }

  @Test
  void aWaiterThatNeedsTwoBusyLimitsDoesNotMissEachInTurn() {
    Limit workers = new Limit("large workers", Reach.DATABASE, 1);
    scheduler.resize(slots, 2);
    LocalPermit elsewhere =
        arrive(
            "other queue",
            Demand.of(new QueueState(QueueState.Purpose.STATEMENTS), 25).plus(workers, 1));
    LocalPermit a = arrive("a", slot(25));
    LocalPermit b = arrive("b", slot(25));
    arrive("heavy", slot(25).plus(workers, 1));
    arrive("c", slot(25));
    arrive("d", slot(25));
    a.release();
    b.release();
    assertThat(started).endsWith("a", "b", "c");
    elsewhere.release();
    assertThat(started).endsWith("c", "heavy");
  }

  @Test
  void anOversizedChargeRunsAlone() {
    LocalPermit light = arrive("light", bytes(1));
    arrive("oversized", bytes(500));
    light.release();
    arrive("later", bytes(1));
    assertThat(started).containsExactly("light", "oversized");
  }

  @Test
  void aFullRoomRefusesAllButLockHolders() {
    Limit room = new Limit("room", Reach.QUEUE, 0);
    arrive("slot holder", slot(25));
    LocalPermit refused = arrive("refused", slot(25).waitingIn(room));
    assertThat(refused.refusal()).isEqualTo(new PendingPermit.QueueFull(room, slots));
    assertThat(arrive("writer", slot(25).waitingIn(room), LOCK_HOLDER).refusal()).isNull();
    assertThat(group.waiting()).isEqualTo(1);
  }

  @Test
  void checkoutsLeaveOneConnectionToAbsentHoldersAndGoAfterThem() {
    scheduler.resize(pool, 2);
    Demand checkout = Demand.of(new QueueState(QueueState.Purpose.CHECKOUTS), 39).plus(pool, 1);
    Demand returning = Demand.of(group, 0).plus(pool, 1);
    scheduler.countDetached(pool, 2);
    LocalPermit first = arrive("first", checkout);
    arrive("second", checkout);
    LocalPermit early = arrive("early return", returning);
    scheduler.countDetached(pool, -1);
    arrive("late return", returning);
    assertThat(started).containsExactly("first", "early return");

    first.release();
    early.release();
    assertThat(started).containsExactly("first", "early return", "late return");
    scheduler.countDetached(pool, -1);
    assertThat(started).endsWith("second");
  }

  @Test
  void raisingALimitStartsWaitersAndLoweringOneInterruptsNothing() {
    LocalPermit a = arrive("a", slot(25));
    LocalPermit b = arrive("b", slot(25));
    arrive("c", slot(25));
    scheduler.resize(slots, 2);
    scheduler.resize(slots, 1);
    a.release();
    assertThat(started).containsExactly("a", "b");
    b.release();
    assertThat(started).containsExactly("a", "b", "c");
  }

  @Test
  void aGrantWinsOverALateWithdrawalAndReleasingTwiceFreesOneSlot() {
    LocalPermit a = arrive("a", slot(25));
    LocalPermit b = arrive("b", slot(25));
    a.release();
    a.release();
    assertThat(b.withdraw()).isFalse();
    assertThat(slots.used()).isEqualTo(1);
  }

  @Test
  void anAmendedWaiterKeepsItsAge() {
    LocalPermit a = arrive("a", slot(25));
    LocalPermit old = arrive("old", slot(5));
    LocalPermit recent = arrive("recent", slot(25));
    old.amend(slot(25), BypassPolicy.ORDINARY);
    drain(List.of(a, old, recent));
    assertThat(started).containsExactly("a", "old", "recent");
  }

  @Test
  void aNestedStatementPassesAndIsCountedButNeverPassesThePool() {
    LocalPermit outer = arrive("outer", slot(25).plus(pool, 1));
    arrive("same connection", slot(25), BypassPolicy.PASSING);
    arrive("other connection", slot(25).plus(pool, 1), BypassPolicy.PASSING);
    assertThat(started).containsExactly("outer", "same connection");
    assertThat(slots.used()).isEqualTo(2);
    outer.release();
    assertThat(started).endsWith("other connection");
  }

  @Test
  void aConnectionOutlivesItsStatement() {
    LocalPermit statement = arrive("a", slot(25).plus(pool, 1));
    LocalPermit connection = statement.splitOff(pool);
    arrive("b", slot(25).plus(pool, 1));
    statement.release();
    assertThat(started).containsExactly("a");
    connection.release();
    assertThat(started).containsExactly("a", "b");
  }

  @Test
  void aStalledLimitLetsOneWaiterPassAndTheDelayDoublesWhileItRuns() {
    arrive("stuck", slot(25));
    arrive("ordinary", slot(39));
    arrive("reader", slot(25), IN_TRANSACTION);
    arrive("writer", slot(25), LOCK_HOLDER);
    arrive("last", slot(25), IN_TRANSACTION);
    List<Integer> passedAt = new ArrayList<>();
    for (int second = 0; second < 20; second++, now += SECOND) {
      int before = started.size();
      bypassStalled();
      if (started.size() > before) {
        passedAt.add(second);
      }
    }
    assertThat(started).containsExactly("stuck", "writer", "reader", "last");
    assertThat(passedAt).containsExactly(1, 3, 7);
  }

  @Test
  void aLimitThatMovesRescuesNobody() {
    LocalPermit running = arrive("running", slot(39));
    arrive("reader", slot(0), IN_TRANSACTION);
    for (int i = 0; i < 10; i++) {
      LocalPermit next = arrive("next", slot(39));
      now += SECOND * 9 / 10;
      bypassStalled();
      running.release();
      running = next;
    }
    assertThat(started).doesNotContain("reader");
  }

  @Test
  void statementsThatPassALimitDoNotHideItsStall() {
    arrive("stuck", slot(25));
    arrive("writer", slot(25), LOCK_HOLDER);
    for (int i = 0; i < 2; i++) {
      now += SECOND / 2;
      arrive("short", slot(25), BypassPolicy.PASSING).release();
    }
    bypassStalled();
    assertThat(started).endsWith("writer");
  }

  @Test
  void anOverdueWaiterGoesFirstOnlyForALimitThatQueuesShare() {
    LocalPermit a = arrive("a", Demand.of(group, 25).plus(pool, 1));
    LocalPermit low = arrive("low", Demand.of(group, 0).plus(pool, 1));
    LocalPermit high = arrive("high", Demand.of(group, 39).plus(pool, 1));
    low.markOverdue();
    drain(List.of(a, low, high));
    a = arrive("a", slot(25));
    low = arrive("low", slot(0));
    high = arrive("high", slot(39));
    low.markOverdue();
    drain(List.of(a, low, high));
    assertThat(started).containsExactly("a", "low", "high", "a", "high", "low");
  }

  @Test
  void aTenantWithAThousandWaitersDelaysAnotherByOneTurn() {
    List<LocalPermit> permits = new ArrayList<>();
    for (int i = 0; i <= 1000; i++) {
      permits.add(arrive("big", slot(25).forTenant("big")));
    }
    permits.add(arrive("small", slot(25).forTenant("small")));
    permits.add(arrive("small", slot(25).forTenant("small")));
    drain(permits);
    assertThat(started).startsWith("big", "big", "small", "big", "small", "big", "big");
    assertThat(scheduler.tenants()).isZero();
  }

  @Test
  void aTenantAtItsLimitHoldsUpNoOther() {
    scheduler.resize(slots, 10);
    scheduler.configure(group, 1, 1, Limit.NONE);
    LocalPermit first = arrive("a1", slot(39).forTenant("a"));
    LocalPermit second = arrive("a2", slot(39).forTenant("a"));
    arrive("b", slot(0).forTenant("b"));
    arrive("none", slot(0));
    arrive("none", slot(0));
    assertThat(second.blockedOn().name()).isEqualTo("tenant_active_statements");
    first.release();
    assertThat(started).containsExactly("a1", "b", "none", "none", "a2");
  }

  @Test
  void tenMillionTenantsThatHaveLeftCostNoMemory() {
    scheduler.configure(group, 1, 1, Limit.NONE);
    Demand demand = slot(25);
    for (int i = 0; i < 10_000_000; i++) {
      scheduler
          .admit(demand.forTenant(Integer.toString(i)), BypassPolicy.ORDINARY, () -> {})
          .release();
    }
    assertThat(scheduler.tenants()).isZero();
  }
}
