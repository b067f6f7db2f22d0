package io.sluice.internal.admission;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.sluice.internal.admission.Scheduler.LocalPermit;
import io.sluice.internal.config.QueueWeight;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Queues of clients that never pause compete for workers, in simulated time. */
class QueueWeightTest {
  private record End(long at, Client client) {}

  private final Random random = new Random(7);
  private final PriorityQueue<End> ends = new PriorityQueue<>(Comparator.comparingLong(End::at));
  private final Limit workers = new Limit("workers", Limit.Reach.DATABASE, 4);
  private long now;
  private final Scheduler scheduler = new Scheduler(() -> now);

  private final class Queue {
    final QueueState group = new QueueState(QueueState.Purpose.STATEMENTS);
    final long length;
    long busy;

    Queue(QueueWeight share, long length) {
      this.length = length;
      scheduler.configure(group, share.weight(), Limit.NONE, Limit.NONE);
    }

    Queue saturate() {
      for (int i = 0; i < 2 * workers.configuredCapacity() + 1; i++) {
        new Client(this).submit();
      }
      return this;
    }
  }

  private final class Client {
    final Queue queue;
    LocalPermit permit;
    long startedAt;

    Client(Queue queue) {
      this.queue = queue;
    }

    void submit() {
      permit =
          scheduler.admit(
              Demand.of(queue.group, 25).plus(workers, 1), BypassPolicy.ORDINARY, this::run);
    }

    void run() {
      startedAt = now;
      ends.add(new End(now + (long) (queue.length * (0.5 + random.nextDouble())), this));
    }
  }

  private void runFor(long duration) {
    for (long until = now + duration; now < until; ) {
      End end = ends.remove();
      now = end.at;
      end.client.queue.busy += now - end.client.startedAt;
      end.client.permit.release();
      end.client.submit();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "4, 100, 100, 100",
    "4, 100, 1000, 10000",
    "4, 10000, 1000, 10",
    "1, 100, 10000, 100",
    "16, 1000, 50, 20000"
  })
  void saturatedQueuesGetNinetyNineAndOnePercentOfTheTime(
      int capacity, long high, long medium, long low) {
    scheduler.resize(workers, capacity);
    Queue slow = new Queue(QueueWeight.LOW, low).saturate();
    Queue middle = new Queue(QueueWeight.MEDIUM, medium).saturate();
    Queue fast = new Queue(QueueWeight.HIGH, high).saturate();
    runFor(10_000_000);
    double total = (fast.busy + middle.busy + slow.busy) / 100.0;
    assertThat(fast.busy / total).isCloseTo(90, within(1.0));
    assertThat(middle.busy / total).isCloseTo(9, within(1.0));
    assertThat(slow.busy / total).isCloseTo(1, within(0.4));
  }

  @Test
  void anIdleQueuesShareGoesToTheOthersAndEarnsItNoBurst() {
    Queue steady = new Queue(QueueWeight.MEDIUM, 100).saturate();
    Queue late = new Queue(QueueWeight.MEDIUM, 100);
    runFor(1_000_000);
    assertThat(steady.busy).isCloseTo(4_000_000, within(1000L));
    steady.busy = 0;
    late.saturate();
    runFor(5_000);
    assertThat(100.0 * late.busy / (late.busy + steady.busy)).isCloseTo(50, within(3.0));
  }
}
