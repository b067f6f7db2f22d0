package io.sluice.internal.usage;

import static io.sluice.internal.usage.Dimension.DIGEST;
import static io.sluice.internal.usage.Dimension.QUEUE;
import static io.sluice.internal.usage.Dimension.TAG;
import static io.sluice.internal.usage.Dimension.TENANT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.sluice.api.Workload;
import io.sluice.internal.runtime.Clock;
import io.sluice.internal.sql.Digest;
import io.sluice.testing.FakeClock;
import io.sluice.testing.Task;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UsageTest {
  private static final long MILLI = 1_000_000;
  private static final Digest LOOKUP = new Digest("a", "select 1");
  private static final Digest REPORT = new Digest("b", "select 2");
  private static final Workload NOBODY = Workload.current();

  private final FakeClock clock = new FakeClock();
  private final Usage usage = new Usage(clock);

  private HeavyHitters last(Duration window, Dimension dimension) {
    return usage.last(window.toNanos(), Set.of(dimension)).by(dimension);
  }

  private HeavyHitters all(Dimension dimension) {
    return last(Duration.ofHours(1), dimension);
  }

  private void passSeconds(int seconds, Runnable eachSecond) {
    for (int i = 0; i < seconds; i++) {
      eachSecond.run();
      clock.advance(Duration.ofSeconds(1));
      usage.roll();
    }
  }

  @Test
  void eachSampleCountsOnceInEachDimension() {
    Workload acme = NOBODY.withTenant("acme").withTag("export");
    usage.ran(LOOKUP, "q", NOBODY, MILLI);
    usage.ran(REPORT, "r", acme, 20 * MILLI);
    usage.waited(REPORT, "r", acme, 3 * MILLI);
    usage.waited(null, "r", acme, 4 * MILLI);
    usage.refused(REPORT, "r", acme);
    usage.heldConnection("r", acme, 50 * MILLI);

    assertThat(figures(DIGEST)).containsExactly("b 1 20 1 3 1 0", "a 1 1 0 0 0 0");
    assertThat(figures(TAG)).containsExactly("export 1 20 2 7 1 50", "null 1 1 0 0 0 0");
    assertThat(figures(TENANT)).containsExactly("acme 1 20 2 7 1 50", "null 1 1 0 0 0 0");
    assertThat(figures(QUEUE)).containsExactly("r 1 20 2 7 1 50", "q 1 1 0 0 0 0");
    assertThat(all(DIGEST).other()).isNull();
  }

  private Stream<String> figures(Dimension dimension) {
    return all(dimension).named().stream()
        .map(
            one ->
                "%s %d %d %d %d %d %d"
                    .formatted(
                        one.name(),
                        one.calls(),
                        one.totalTime() / MILLI,
                        one.waits(),
                        one.waitTime() / MILLI,
                        one.refused(),
                        one.connectionTime() / MILLI));
  }

  @Test
  void aWindowHasAllOfItsTimeAndLittleMore() {
    passSeconds(2 * 3600, () -> usage.ran(LOOKUP, "q", NOBODY, MILLI));

    Map.of(5, 0, 60, 10, 300, 60, 1800, 300, 3600, 300)
        .forEach(
            (seconds, more) ->
                assertThat(last(Duration.ofSeconds(seconds), DIGEST).sum(Tally::calls))
                    .isBetween((long) seconds, (long) seconds + more));
    clock.advance(Duration.ofMinutes(61));
    assertThat(all(DIGEST).named()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 15, 17, 100_000})
  void percentilesAreRightToThreePercentThroughEveryMerge(int runs) {
    Random random = new Random(runs);
    long[] times = random.doubles(runs, 11, 25).mapToLong(x -> (long) Math.exp(x)).toArray();
    for (int i = 0; i < runs; i++) {
      usage.ran(LOOKUP, "q", NOBODY, times[i]);
      if (i % 100 == 7) {
        passSeconds(1, () -> {});
      }
    }

    Arrays.sort(times);
    for (int percent : List.of(50, 99)) {
      assertThat(all(DIGEST).named().get(0).percentile(percent))
          .isCloseTo(times[(int) Math.ceil(runs * percent / 100.0) - 1], withinPercentage(3.3));
    }
  }

  /** Each of the three takes 1% of the time, in runs that are each as short as the others'. */
  @Test
  void theHeaviestAreFoundAmongAMillionAndNothingIsLost() {
    Random random = new Random(1);
    Map<String, Long> heavy = new HashMap<>();
    for (int i = 0; i < 1_000_000; i++) {
      int draw = random.nextInt(100);
      String name = draw < 3 ? "heavy " + draw : "tenant " + i;
      heavy.merge(draw < 3 ? name : "", 1L, Long::sum);
      usage.ran(new Digest(name, ""), "q", NOBODY.withTenant(name), MILLI);
      if (i % 5000 == 0) {
        passSeconds(1, () -> {});
      }
    }

    for (Dimension dimension : List.of(DIGEST, TENANT)) {
      HeavyHitters found = all(dimension);
      assertThat(found.named()).hasSize(HeavyHitters.KEPT);
      assertThat(found.sum(Tally::calls)).isEqualTo(1_000_000);
      assertThat(found.named().subList(0, 3))
          .allSatisfy(
              one -> assertThat(one.calls()).isCloseTo(heavy.get(one.name()), withinPercentage(2)));
    }
  }

  @Test
  void aLatecomerOfQuickRunsDisplacesManyThatRanOnceForLonger() {
    for (int i = 0; i < 100_000; i++) {
      usage.ran(LOOKUP, "q", NOBODY.withTenant("once " + i), 100 * MILLI);
      for (int run = 0; i > 50_000 && run < 5; run++) {
        usage.ran(LOOKUP, "q", NOBODY.withTenant("late"), MILLI);
      }
    }

    Tally heaviest = all(TENANT).named().get(0);
    assertThat(heaviest.name()).isEqualTo("late");
    assertThat(heaviest.calls()).isCloseTo(250_000, withinPercentage(2));
  }

  @Test
  void longNamesThatBeginAlikeStayApart() {
    String start = "x".repeat(100_000);
    usage.ran(LOOKUP, "q", NOBODY.withTenant(start + "a"), MILLI);
    usage.ran(LOOKUP, "q", NOBODY.withTenant(start + "b"), MILLI);

    assertThat(all(TENANT).named()).hasSize(2).allMatch(one -> one.name().length() < 150);
  }

  @Test
  void nothingIsLostWhileThreadsCountAndAnotherReads() {
    Usage shared = new Usage(Clock.SYSTEM);
    List<Task<Object>> writers =
        Stream.generate(
                () ->
                    Task.<Object>start(
                        () -> {
                          for (int i = 0; i < 10_000; i++) {
                            shared.ran(LOOKUP, "q", NOBODY, 1);
                          }
                          return null;
                        }))
            .limit(80)
            .toList();
    while (!writers.stream().allMatch(Task::isDone)) {
      shared.roll();
    }

    Summary counted = shared.last(Usage.LONGEST_WINDOW, Set.of(DIGEST));
    assertThat(counted.by(DIGEST).sum(Tally::totalTime)).isEqualTo(800_000);
  }

  @Test
  void aSummaryCoversTheSecondsInWhichALongStatementRan() {
    for (int run = 0; run < 3; run++) {
      passSeconds(19, () -> {});
      passSeconds(1, () -> usage.ran(REPORT, "q", NOBODY, 20_000 * MILLI));
    }

    assertThat(usage.last(Usage.LONGEST_WINDOW, Set.of(QUEUE)).length()).isEqualTo(60_000 * MILLI);
  }
}
