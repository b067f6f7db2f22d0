package io.sluice.simulation;

import static io.sluice.simulation.Cost.cpu;
import static io.sluice.simulation.Load.arrivals;
import static io.sluice.simulation.Load.clients;
import static io.sluice.simulation.Request.Kind.FLOOD;
import static io.sluice.simulation.Request.Kind.LOOKUP;
import static io.sluice.simulation.Requests.hotRow;
import static io.sluice.simulation.Requests.lookup;
import static io.sluice.simulation.Requests.lookupThenReportInTransaction;
import static io.sluice.simulation.Requests.mediumReport;
import static io.sluice.simulation.Requests.report;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.simulation.Contestant.Autopilot;
import io.sluice.simulation.Contestant.OnePool;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The simulation itself: its model of the database, its determinism and its failures. */
class SimulationTest {
  private static final Load LOOKUPS = arrivals(100, lookup());
  private static final Contestant BIG_POOL = new OnePool(40);

  @Test
  void theSeedAloneDecidesTheFigures() {
    Scenario scenario =
        new Scenario(
                LOOKUPS, clients(24, mediumReport(), report(), lookupThenReportInTransaction()))
            .pods(2)
            .withMachinePauses()
            .measured(1, 8);
    Figures first = scenario.seed(1).run(new Autopilot(10));
    assertThat(scenario.run(new Autopilot(10))).isEqualTo(first);
    assertThat(scenario.seed(2).run(new Autopilot(10)).series()).isNotEqualTo(first.series());
  }

  @ParameterizedTest
  @CsvSource({
    "0, 150, 0.25, 0.35, 0.4, 0.7",
    "2, 150, 0.25, 0.4, 3, 5",
    "4, 150, 0.25, 1, 7, 12",
    "24, 150, 3, 12, 60, 110",
    "2, 2.5, 0.25, 0.4, 1, 3",
    "24, 2.5, 0.5, 3, 6, 12"
  })
  void lookupsBesideAFloodTakeWhatTheyDoOnLinux(
      int clients,
      double cpuMillis,
      double leastP50,
      double mostP50,
      double leastP99,
      double mostP99) {
    Figures.Series lookups =
        new Scenario(arrivals(300, lookup()), clients(clients, report(cpu(cpuMillis))))
            .measured(1, 11)
            .run(BIG_POOL)
            .of(LOOKUP);
    assertThat(lookups.p50()).isBetween(leastP50, mostP50);
    assertThat(lookups.p99()).isBetween(leastP99, mostP99);
  }

  @ParameterizedTest
  @CsvSource({"0.2, 1", "2.5, 5", "150, 100"})
  void aFloodGetsAllOfTheCoresAndNoMore(double cpuMillis, double seconds) {
    Figures figures =
        new Scenario(clients(24, report(cpu(cpuMillis)))).measured(0, seconds).run(BIG_POOL);
    assertThat(figures.of(FLOOD).perSecond() * cpuMillis / 1000).isBetween(1.9, 2.04);
  }

  @Test
  void transactionsOnOneRowRunOneAtATime() {
    Figures figures = new Scenario(clients(24, hotRow())).cores(64).measured(0, 1).run(BIG_POOL);
    assertThat(figures.of(FLOOD).perSecond()).isBetween(300.0, 400.0);
  }

  @Test
  void aStallHoldsUpStatementsAndThePoolsWaitersTimeOut() {
    Figures figures =
        new Scenario(LOOKUPS).stall(1, 2).poolTimeout(500).measured(0, 4).run(new OnePool(10));
    assertThat(figures.of(LOOKUP).p99()).isBetween(1800.0, 2010.0);
    assertThat(figures.errors()).containsOnlyKeys("the pool's timeout");
  }

  @Test
  void aConnectionThatIsNeverClosedFailsTheRun() {
    Scenario leaking =
        new Scenario(arrivals(5, new Request(FLOOD, Client::connect))).measured(0, 2);
    assertThatThrownBy(() -> leaking.run(BIG_POOL)).hasMessageContaining("borrowed connections");
  }

  @Test
  void aRequestThatNeverEndsFailsTheRunAndLeavesNoThread() {
    Scenario hanging = new Scenario(clients(2, new Request(FLOOD, client -> client.work(1e9))));
    assertThatThrownBy(() -> hanging.run(new Autopilot(10)))
        .hasMessageContainingAll("the last requests to end", "Client.work");
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().startsWith("simulated-"));
  }

  @Test
  void anExceptionOnAnyThreadFailsTheRun() {
    Request broken =
        new Request(
            FLOOD,
            client -> {
              throw new IllegalStateException("broken");
            });
    assertThatThrownBy(() -> new Scenario(LOOKUPS, clients(1, broken).from(1)).run(BIG_POOL))
        .hasRootCauseMessage("broken");
  }
}
