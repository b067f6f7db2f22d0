package io.sluice.bench;

import java.io.IOException;
import java.util.List;
import org.openjdk.jmh.util.ListStatistics;

/**
 * The time from one statement to the next in a full queue, beside a fair Semaphore's. The target is
 * set against one that waits for ever; Sluice's waiters have a timeout.
 */
final class HandOver {
  private static final String ROW = "%-27s %20s %20s %20s  %s%n";

  /** As {@link Jvm#STEADY_HEAP}, with room for 100,000 threads and their connections. */
  private static final List<String> BIG_HEAP = List.of("-Xms2g", "-Xmn1g", "-XX:+AlwaysPreTouch");

  private HandOver() {}

  static void run(Effort effort) throws IOException, InterruptedException {
    System.out.printf(
        "%n" + ROW, "handover: waiters", "Semaphore ns", "with a timeout", "Sluice ns", "target");
    for (int waiters : new int[] {2, 100, 10_000}) {
      compare(waiters, "platform", effort);
    }
    if (Runtime.version().feature() < 21) {
      System.out.println("100,000 waiters need virtual threads: run this on Java 21 or later.");
      return;
    }
    for (int waiters : new int[] {100, 100_000}) {
      compare(waiters, "virtual", effort);
    }
  }

  private static void compare(int waiters, String threads, Effort effort)
      throws IOException, InterruptedException {
    ListStatistics semaphore = new ListStatistics();
    ListStatistics timed = new ListStatistics();
    ListStatistics sluice = new ListStatistics();
    for (int fork = 0; fork < effort.forks; fork++) {
      convoy("semaphore", waiters, threads, effort).measureInto(semaphore);
      convoy("timed", waiters, threads, effort).measureInto(timed);
      convoy("sluice", waiters, threads, effort).measureInto(sluice);
    }
    System.out.printf(
        ROW,
        waiters + " " + threads + " threads",
        Figure.of(semaphore),
        Figure.of(timed),
        Figure.of(sluice),
        Figure.verdict(Figure.of(sluice).median() / Figure.of(semaphore).median(), 1.25, "x"));
  }

  private static Jvm convoy(String limiter, int waiters, String threads, Effort effort) {
    return new Jvm(
        waiters > 10_000 ? BIG_HEAP : Jvm.STEADY_HEAP,
        System.getProperty("java.class.path"),
        Convoy.class,
        List.of(limiter, Integer.toString(waiters), threads, effort.name()));
  }
}
