package io.sluice.simulation;

import static io.sluice.simulation.Cost.cpu;
import static io.sluice.simulation.Load.Place.OTHER_APPLICATION;
import static io.sluice.simulation.Load.Place.OWN_POD;
import static io.sluice.simulation.Load.arrivals;
import static io.sluice.simulation.Load.clients;
import static io.sluice.simulation.Request.Kind.FLOOD;
import static io.sluice.simulation.Request.Kind.LOOKUP;
import static io.sluice.simulation.Request.Kind.MEDIUM;
import static io.sluice.simulation.Requests.adHocReport;
import static io.sluice.simulation.Requests.bigTenant;
import static io.sluice.simulation.Requests.flipping;
import static io.sluice.simulation.Requests.flippingRange;
import static io.sluice.simulation.Requests.holder;
import static io.sluice.simulation.Requests.hotRow;
import static io.sluice.simulation.Requests.interactive;
import static io.sluice.simulation.Requests.lookup;
import static io.sluice.simulation.Requests.lookupAmong;
import static io.sluice.simulation.Requests.lookupThenReport;
import static io.sluice.simulation.Requests.lookupThenReportInTransaction;
import static io.sluice.simulation.Requests.mediumReport;
import static io.sluice.simulation.Requests.newOrder;
import static io.sluice.simulation.Requests.range;
import static io.sluice.simulation.Requests.report;
import static io.sluice.simulation.Requests.stockLevel;
import static java.util.Collections.max;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.simulation.Contestant.OnePool;
import io.sluice.simulation.Contestant.TwoPools;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;

/** Autopilot beside its rivals, in simulated time. {@link Simulation} has the options. */
class SimulatedFloodTest {
  private static final Contestant TWO_POOLS = new TwoPools(8, 2);
  private static final Load LOOKUPS = arrivals(100, lookup());
  private static final Load REPORTS = clients(24, report());
  private static final Request SLEEPING_REPORT = report(cpu(0.1).afterWaiting(300));

  @BeforeEach
  void printName(TestInfo test) {
    if (Simulation.PRINTS) {
      System.out.println("== " + test.getDisplayName());
    }
  }

  private static Scenario floodOf(Request request) {
    return new Scenario(LOOKUPS, clients(24, request));
  }

  @Test
  void reportsDoNotDelayLookups() {
    floodOf(report()).against(TWO_POOLS).protectsLookupsAndKeepsTheFloodsRate();
  }

  @Test
  void chattyBatchJobDoesNotDelayLookups() {
    floodOf(report(cpu(2.5)))
        .measured(12, 22)
        .against(TWO_POOLS)
        .protectsLookupsAndKeepsTheFloodsRate();
  }

  @Test
  void batchJobThatIsSlowOnlyByItsOwnLoadStaysTamed() {
    floodOf(report(cpu(6))).against(TWO_POOLS).protectsLookupsAndKeepsTheFloodsRate();
  }

  @Test
  void whaleTenantsDoNotDelayTheSameShapeForOthers() {
    floodOf(bigTenant()).against(TWO_POOLS).protectsLookupsAndKeepsTheFloodsRate();
  }

  @Test
  void adhocReportsDoNotDelayLookups() {
    floodOf(adHocReport()).against(TWO_POOLS).protectsLookupsAndKeepsTheFloodsRate();
  }

  @Test
  void sessionsThatLookUpAndThenReportDoNotDelayLookups() {
    floodOf(lookupThenReport()).against(TWO_POOLS).protectsLookupsAndKeepsTheFloodsRate();
  }

  @Test
  void transactionsThatLookUpAndThenReportDoNotDelayLookups() {
    floodOf(lookupThenReportInTransaction())
        .against(TWO_POOLS)
        .protectsLookupsAndKeepsTheFloodsRate();
  }

  @Test
  void fourPodsBackOffWithoutKnowingOfEachOther() {
    floodOf(report()).pods(4).against(new TwoPools(9, 1)).protectsLookupsAndKeepsTheFloodsRate();
  }

  @Test
  void workerWithNoLookupsSparesThoseOfAnotherPod() {
    new Scenario(REPORTS, LOOKUPS.in(OWN_POD))
        .against(TWO_POOLS)
        .protectsLookupsAndKeepsTheFloodsRate();
  }

  @Test
  void wideRangesDoNotDelayNarrowOnesOfTheSameShape() {
    new Scenario(arrivals(100, range(LOOKUP, 20)), clients(24, range(FLOOD, 150_000)))
        .against(TWO_POOLS)
        .protectsLookupsAndKeepsTheFloodsRate();
  }

  @Test
  void shapesThatFlipWithTheirValuesAreLearntAgainWithinThreeSeconds() {
    new Scenario(
            arrivals(100, flippingRange(LOOKUP, 20, 17)),
            clients(24, flippingRange(FLOOD, 150_000, 17)))
        .measured(20, 32)
        .against(TWO_POOLS)
        .protectsLookupsAndKeepsTheFloodsRate();
  }

  @Test
  void shapesThatFlipForNoVisibleReasonAreLearntAgainWithinThreeSeconds() {
    new Scenario(arrivals(100, flipping(LOOKUP, 17)), clients(24, flipping(FLOOD, 17)))
        .measured(20, 32)
        .against(TWO_POOLS)
        .protectsLookupsAndKeepsTheFloodsRate();
  }

  @Test
  void holdersOfConnectionsLeaveSomeForLookups() {
    floodOf(holder()).againstBarePool().hasLookupP99Under(5).hasRate(FLOOD, 0.75).hasNoErrors();
  }

  @Test
  void waitingReportsGetMostOfAPoolOfTen() {
    floodOf(SLEEPING_REPORT)
        .againstBarePool()
        .hasLookupP99Under(5)
        .hasRate(FLOOD, 0.75)
        .hasNoErrors();
  }

  @Test
  void mediumReportsThatOvertakeWaitingOnesLeaveLookupsAConnection() {
    new Scenario(LOOKUPS, arrivals(10, mediumReport()), clients(24, SLEEPING_REPORT))
        .againstBarePool()
        .hasLookupP99Under(5)
        .hasMedianUnder(MEDIUM, 40)
        .hasNoErrors();
  }

  @Test
  void waitingReportsAreNotHeldBackInAPoolOfForty() {
    floodOf(SLEEPING_REPORT)
        .pool(40)
        .againstBarePool()
        .hasLookupP99Under(5)
        .hasRate(FLOOD, 0.9)
        .hasNoErrors();
  }

  @Test
  void mainMixServesShortAndMediumStatementsSoonerThanABigPool() {
    Comparison result =
        new Scenario(arrivals(200, lookup()), clients(24, mediumReport(), report(cpu(200))))
            .measured(10, 40)
            .against(new OnePool(40));
    result
        .hasLookupP99Under(result.rival().of(LOOKUP).p99() / 15)
        .hasMedianUnder(MEDIUM, result.rival().of(MEDIUM).p50() / 4)
        .hasRate(FLOOD, 0.95)
        .hasNoErrors();
  }

  @Test
  void onlyShortStatementsLoseNothing() {
    new Scenario(clients(24, lookup())).measured(1.5, 3).againstBarePool().doesNoHarm();
  }

  @Test
  void onlyLongStatementsLoseNothing() {
    new Scenario(REPORTS).againstBarePool().doesNoHarm();
  }

  @Test
  void tpccLikeTransactionsLoseNothing() {
    new Scenario(clients(24, newOrder(), lookup(), newOrder(), stockLevel()))
        .measured(4, 8)
        .againstBarePool()
        .doesNoHarm();
  }

  @Test
  void transactionsOnAHotRowLoseNothing() {
    floodOf(hotRow()).measured(5, 10).againstBarePool().doesNoHarm();
  }

  @Test
  void distantDatabaseLosesNothing() {
    new Scenario(clients(24, lookup()))
        .roundTrip(12.1)
        .measured(5, 10)
        .againstBarePool()
        .doesNoHarm();
  }

  @Test
  void distantDatabaseLosesNothingOfAMixedLoad() {
    new Scenario(clients(24, lookup(), lookup(), lookup(), report(cpu(5))))
        .roundTrip(12.1)
        .measured(5, 10)
        .againstBarePool()
        .doesNoHarm();
  }

  @Test
  void stallOfFiveSecondsCostsNoMoreThanWithoutSluice() {
    new Scenario(LOOKUPS, arrivals(6, report()))
        .stall(14, 5)
        .patience(2)
        .againstBarePool()
        .doesNoHarm();
  }

  @Test
  void lastingOverloadIsServedAsWellAsWithoutSluice() {
    new Scenario(arrivals(200, mediumReport()))
        .poolTimeout(1000)
        .patience(2)
        .measured(10, 15)
        .againstBarePool()
        .doesNoHarm();
  }

  @Test
  void lastingOverloadOfASmallPoolKeepsNoReserveForFailedRequests() {
    new Scenario(arrivals(180, report(cpu(0.1).afterWaiting(40))))
        .pool(5)
        .poolTimeout(1000)
        .patience(2)
        .measured(10, 15)
        .againstBarePool()
        .doesNoHarm();
  }

  @Test
  void workerWhoseFloodStartsLateSparesTheLookupsOfAnotherPod() {
    new Scenario(REPORTS.from(15), LOOKUPS.in(OWN_POD))
        .measured(22, 40)
        .against(TWO_POOLS)
        .protectsLookupsAndKeepsTheFloodsRate();
  }

  @Test
  void limitDoesNotRiseWhenAnotherApplicationSaturatesTheDatabase() {
    Comparison result =
        new Scenario(LOOKUPS, REPORTS, REPORTS.in(OTHER_APPLICATION).from(20))
            .measured(20, 60)
            .against(TWO_POOLS);
    List<Integer> before = result.autopilot().limits(10, 20);
    List<Integer> during = result.autopilot().limits(20, 60);
    assertThat(max(during))
        .as(result.describe("the limits " + before + " and then " + during))
        .isLessThanOrEqualTo(max(before));
  }

  @Test
  void onsetOfAFloodIsContainedWithinTwoSeconds() {
    new Scenario(LOOKUPS, REPORTS.from(10))
        .measured(12, 18)
        .against(TWO_POOLS)
        .protectsLookupsAndKeepsTheFloodsRate();
  }

  @Test
  void coldStartUnderLoadIsContainedWithinTwoSeconds() {
    floodOf(report()).measured(2, 8).against(TWO_POOLS).protectsLookupsAndKeepsTheFloodsRate();
  }

  @Test
  void sixtyFourCoresAreKeptBusyAndNoMore() {
    new Scenario(arrivals(500, lookup()), clients(300, report()))
        .cores(64)
        .pool(200)
        .measured(6, 12)
        .against(new TwoPools(136, 64))
        .protectsLookupsAndKeepsTheFloodsRate();
  }

  @Test
  void thirtyThousandLookupsASecondOverTwoThousandShapesAreProtected() {
    new Scenario(arrivals(30_000, lookupAmong(2000)), clients(150, report()).from(0.25))
        .cores(64)
        .pool(120)
        .measured(2.25, 3)
        .against(new TwoPools(72, 48))
        .protectsLookupsAndKeepsTheFloodsRate();
  }

  /** The first six reports start together, and are measured no more once they have ended. */
  @Test
  void tenMinuteReportsDoNotDelayInteractiveQueries() {
    new Scenario(arrivals(1, interactive(100)), clients(6, report(cpu(600_000))))
        .poolTimeout(3_600_000)
        .measured(2000, 9200)
        .against(TWO_POOLS)
        .protectsLookupsAndKeepsTheFloodsRate();
  }

  @Test
  void fiftyPodsBackOffWithoutKnowingOfEachOther() {
    new Scenario(arrivals(1000, lookup()), clients(300, report()))
        .pods(50)
        .cores(48)
        .measured(8, 12)
        .against(new TwoPools(9, 1))
        .protectsLookupsAndKeepsTheFloodsRate();
  }

  @Test
  void healthyApplicationsBusiestLookupIsLeftAlone() {
    Comparison result =
        new Scenario(arrivals(3000, lookup()), arrivals(10, mediumReport()), arrivals(1, report()))
            .measured(3, 8)
            .againstBarePool();
    Figures.Series bare = result.rival().of(LOOKUP);
    result
        .hasMedianUnder(LOOKUP, 1.1 * bare.p50())
        .hasLookupP99Under(1.5 * bare.p99())
        .hasNoErrors();
  }
}
