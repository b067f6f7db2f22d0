package io.sluice.internal.queueing;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.internal.latency.LatencyClass;
import io.sluice.internal.queueing.Simulation.Query;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Autopilot under floods, in simulated time. */
class SimulatedFloodTest {
  private static final Query LOOKUP = new Query("lookup", 0, 0.5);

  private Simulation database = withLookups(2);

  private static Simulation withLookups(int cpus) {
    Simulation simulation = new Simulation(cpus);
    simulation.lookups(() -> LOOKUP);
    return simulation;
  }

  /** Log-normal, with this mean. */
  private double about(double mean, double sigma) {
    return mean * Math.exp(sigma * database.random.nextGaussian() - sigma * sigma / 2);
  }

  private Query computing(String table, double millis) {
    return new Query(table, 0, about(millis, 0.2));
  }

  private Query reportOfEitherSize() {
    return database.random.nextBoolean() ? computing("medium", 30) : computing("report", 300);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 4})
  void withinTenSecondsOfAColdStartOnlyLongStatementsQueueAndTheCpusStayBusy(int cpus) {
    database = withLookups(cpus);
    database.flood(24, this::reportOfEitherSize);
    database.run(cpus == 1 ? 20 : 10);
    assertThat(database.latencyClass("lookup")).isEqualTo(LatencyClass.SHORT);
    assertThat(database.latencyClass("medium")).isEqualTo(LatencyClass.MEDIUM);
    assertThat(database.latencyClass("report")).isEqualTo(LatencyClass.LONG);

    database.run(60);
    assertThat(database.queued("lookup", 100)).isZero();
    assertThat(database.queued("medium", 50)).isZero();
    assertThat(database.computing(1)).isGreaterThanOrEqualTo(cpus);
    assertThat(database.computing(80)).isLessThanOrEqualTo(2 * cpus);
    assertThat(database.queued("report", 100)).isLessThan(1.5 * 24 * 330 / cpus);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.1, 0.5})
  void probesUnderAFloodThatComputesGrowRare(double sigma) {
    database.flood(24, () -> new Query("report", 0, about(400, sigma)));
    database.run(60);
    database.run(120);
    // The third is a lookup.
    assertThat(database.computing(90)).isLessThanOrEqualTo(3);
    assertThat(database.computing(1)).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({"300, 0.1, 7", "500, 0.5, 7", "30, 0.3, 8"})
  void statementsThatWaitGetAllButTheConnectionsKeptForQuickerOnes(
      double millis, double sigma, int connections) {
    database.flood(24, () -> new Query("sleep", about(millis, sigma), 0));
    database.run(15);
    database.run(120);
    assertThat(database.perSecond("sleep")).isGreaterThan(0.9 * connections * 1000 / millis);
    assertThat(database.queued("lookup", 100)).isZero();
  }

  @Test
  void statementsThatWaitHalfOfTheTimeGetMoreSlotsButDoNotSwampTheCpus() {
    database.flood(24, () -> new Query("report", about(200, 0.2), about(200, 0.2)));
    database.run(10);
    database.run(120);
    // One for each CPU would finish 5 a second, and any number at most 10.
    assertThat(database.perSecond("report")).isGreaterThan(7);
    assertThat(database.computing(75)).isLessThanOrEqualTo(4);
  }

  @ParameterizedTest
  @ValueSource(strings = {"sleep", "another"})
  void aRaisedLimitFallsWhenTheFloodStartsToCompute(String table) {
    database.flood(24, () -> new Query("sleep", 300, 0));
    database.run(20);
    database.flood(0, () -> computing(table, 300));
    database.run(10);
    database.run(20);
    assertThat(database.computing(75)).isEqualTo(2);
  }

  @Test
  void theLimitRisesWhenAFloodThatComputedStartsToWait() {
    database.flood(24, () -> computing("report", 300));
    database.run(60);
    database.flood(0, () -> new Query("report", 300, 0));
    database.run(120);
    database.run(10);
    assertThat(database.perSecond("report")).isGreaterThan(20);
  }

  @Test
  void shapesThatSwapTheirPacesAreLearntAgain() {
    database.flood(24, () -> computing("report", 300));
    database.run(10);
    database.flood(0, () -> computing("lookup", 300));
    database.lookups(() -> new Query("report", 0, 0.5));
    database.run(10);
    // The line of 22 long ones takes 3 s. Only the few that show the change wait in it.
    assertThat(database.queued("report", 92)).isZero();
    database.run(10);
    assertThat(database.latencyClass("lookup")).isEqualTo(LatencyClass.LONG);
    assertThat(database.queued("report", 100)).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void aShapeThatIsSlowForAFewValuesStaysQuickForTheRestAndRaisesNoLimit(int seed) {
    database.random.setSeed(seed);
    database.lookups(() -> database.random.nextInt(50) == 0 ? computing("lookup", 300) : LOOKUP);
    database.flood(24, this::reportOfEitherSize);
    database.run(10);
    database.run(120);
    // Now and then, enough slow values come together to fill the shape's limit.
    assertThat(database.queued("lookup", 99)).isZero();
    assertThat(database.computing(50)).isLessThanOrEqualTo(3);
  }

  @Test
  void aFloodOfSuchAShapeNeitherDelaysShortStatementsNorStarvesLongOnes() {
    database.flood(
        24,
        () ->
            database.random.nextInt(50) == 0
                ? computing("report", 300)
                : computing("mixed", database.random.nextInt(10) == 0 ? 300 : 0.5));
    database.run(10);
    database.run(30);
    assertThat(database.queued("lookup", 100)).isZero();
    assertThat(database.perSecond("report")).isGreaterThan(0.5);
    assertThat(database.computing(90)).as("four, a long one and a lookup").isLessThanOrEqualTo(6);
  }

  @Test
  void aFloodOfShapesThatNeverRecurLeavesShortStatementsTheirConnections() {
    database.run(1);
    database.flood(24, () -> computing("adhoc" + database.random.nextInt(1 << 30), 300));
    database.run(10);
    assertThat(database.queued("lookup", 100)).isZero();
  }

  @Test
  void aStallDoesNotSendAShortShapeToTheBackOfTheLongOnes() {
    database.flood(24, () -> computing("report", 1000));
    database.run(30);
    database.stalled = true;
    database.run(0.5);
    database.stalled = false;
    database.run(20);
    assertThat(database.queued("lookup", 100)).isLessThan(600);
  }

  @Test
  void aShortShapeStaysShortThroughABurstOfLoadButNotThroughALastingChange() {
    database.flood(24, () -> computing("medium", 40));
    database.run(10);
    database.lookups(() -> new Query("lookup", 20, 0));
    database.run(0.7);
    assertThat(database.latencyClass("lookup")).isEqualTo(LatencyClass.SHORT);
    database.lookups(() -> LOOKUP);
    database.run(2);
    assertThat(database.queued("lookup", 100)).isZero();

    database.lookups(() -> new Query("lookup", 20, 0));
    database.run(0.7);
    assertThat(database.latencyClass("lookup"))
        .as("the first burst is forgotten")
        .isEqualTo(LatencyClass.SHORT);
    database.run(1);
    assertThat(database.latencyClass("lookup")).isEqualTo(LatencyClass.MEDIUM);
  }

  @Test
  void aPoolSmallerThanTheCpusIsKeptOpenForQuickerStatementsOnlyWhileTheyCome() {
    database = withLookups(16);
    database.flood(24, this::reportOfEitherSize);
    database.run(5);
    database.run(15);
    assertThat(database.queued("lookup", 100)).isZero();
    assertThat(database.queued("medium", 50)).as("behind one of its own").isLessThan(50);

    database.lookups(null);
    database.flood(0, () -> computing("report", 300));
    database.run(12);
    database.run(5);
    assertThat(database.computing(1)).isEqualTo(10);
  }
}
