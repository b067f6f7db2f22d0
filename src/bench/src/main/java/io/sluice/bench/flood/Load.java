package io.sluice.bench.flood;

import static io.sluice.bench.flood.Contestant.AUTOPILOT;
import static io.sluice.bench.flood.Contestant.AUTOPILOT_DEGREE;
import static io.sluice.bench.flood.Contestant.BIG_POOL;
import static io.sluice.bench.flood.Contestant.POOL;
import static io.sluice.bench.flood.Deployment.ONE_APPLICATION;
import static io.sluice.bench.flood.Job.Size.LONG;
import static io.sluice.bench.flood.Job.Size.MEDIUM;
import static io.sluice.bench.flood.Job.Size.SHORT;
import static io.sluice.bench.flood.Schema.SALES;
import static io.sluice.bench.flood.Schema.TENANTS;
import static io.sluice.bench.flood.Target.BEATS_BIG_POOL;
import static io.sluice.bench.flood.Target.DOES_NO_HARM;
import static io.sluice.bench.flood.Target.KEEPS_75_PERCENT;
import static io.sluice.bench.flood.Target.KEEPS_90_PERCENT;
import static io.sluice.bench.flood.Target.LIMIT_DOES_NOT_RISE;
import static io.sluice.bench.flood.Target.MATCHES_TWO_POOLS;
import static io.sluice.bench.flood.Target.NO_ERROR;
import static io.sluice.bench.flood.Target.PROTECTS_IN_2_SECONDS;
import static io.sluice.bench.flood.Traffic.flood;
import static io.sluice.bench.flood.Traffic.keyLookups;
import static io.sluice.bench.flood.Traffic.lookups;

import io.sluice.bench.flood.Traffic.Arrivals;
import io.sluice.bench.flood.Traffic.Flooding;
import io.sluice.bench.flood.Traffic.Neighbour;
import io.sluice.bench.flood.Traffic.Onset;
import io.sluice.servers.Server;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;

/** The table of loads: each has its data, its target and its traffic. */
@SuppressWarnings("ImmutableEnumChecker") // The list is immutable, and its sources have no state.
enum Load {
  MAIN(
      "medium and long reports by turns, beside key lookups",
      SALES,
      BEATS_BIG_POOL,
      flood(t -> t.sales().report(t.number())),
      keyLookups()),
  SKEWED_FLOOD(
      "one shape, long 1 time in 10 and else quick (shown as medium), beside key lookups",
      SALES,
      NO_ERROR,
      flood(t -> t.sales().range(t.number() % 10 == 0 ? LONG : MEDIUM)),
      keyLookups()),
  SKEWED_LOOKUPS(
      "the main mix, but the lookups' own shape is long 1 time in 100",
      SALES,
      NO_ERROR,
      flood(t -> t.sales().report(t.number())),
      new Arrivals(200, t -> t.sales().range(t.number() % 100 == 99 ? LONG : SHORT))),
  TPCH(
      "21 TPC-H queries by turns (all shown as long), beside key lookups",
      Schema.TPCH,
      NO_ERROR,
      flood(t -> Tpch.report(t.number())),
      new Arrivals(200, t -> Tpch.lookup(t.plan()))),
  TPCH_SERIAL(
      "TPC-H queries with no parallel workers, beside key lookups",
      Schema.TPCH_SERIAL,
      NO_ERROR,
      flood(t -> Tpch.report(t.number())),
      new Arrivals(200, t -> Tpch.lookup(t.plan()))),

  REPORTS(
      "reports of 150 ms", TENANTS, MATCHES_TWO_POOLS, flood(t -> t.tenants().report()), lookups()),
  CHATTY(
      "a batch job of 2.5 ms statements",
      TENANTS,
      MATCHES_TWO_POOLS,
      flood(t -> t.tenants().batchStep()),
      lookups()),
  WHALE(
      "the lookups' own shape, 70 ms for three big tenants",
      TENANTS,
      MATCHES_TWO_POOLS,
      flood(t -> t.tenants().bigTenant()),
      lookups()),
  ADHOC(
      "reports whose text is never seen twice",
      TENANTS,
      MATCHES_TWO_POOLS,
      flood(t -> t.tenants().adHocReport()),
      lookups()),
  SESSION(
      "a lookup, then a report, on one connection",
      TENANTS,
      MATCHES_TWO_POOLS,
      flood(t -> t.tenants().lookupThenReport()),
      lookups()),
  TXN(
      "a lookup, then a report, in one transaction",
      TENANTS,
      MATCHES_TWO_POOLS,
      flood(t -> t.tenants().lookupThenReport().inTransaction()),
      lookups()),
  PODS(
      "reports and lookups in four applications that share nothing",
      TENANTS,
      MATCHES_TWO_POOLS,
      Deployment.PODS,
      flood(t -> t.tenants().report()),
      lookups()),
  WORKER(
      "reports in one application, and lookups in another",
      TENANTS,
      MATCHES_TWO_POOLS,
      Deployment.WORKER,
      flood(t -> t.tenants().report()),
      lookups()),
  RANGE(
      "the lookups' own shape, slow for wide ranges",
      TENANTS,
      MATCHES_TWO_POOLS,
      flood(t -> t.tenants().range(LONG)),
      new Arrivals(100, t -> t.tenants().range(SHORT))),
  FLIP(
      "a slow and a quick shape that swap 2 s before the measured time",
      TENANTS,
      MATCHES_TWO_POOLS,
      flood(t -> t.tenants().hiddenRange(t.flipped() ? "a" : "b", LONG)),
      new Arrivals(100, t -> t.tenants().hiddenRange(t.flipped() ? "b" : "a", SHORT))),
  WRITE_REPORT(
      "a write, then a report, in one transaction",
      TENANTS,
      MATCHES_TWO_POOLS,
      flood(t -> t.tenants().writeThenReport()),
      lookups()),
  N_PLUS_ONE(
      "a thousand of the lookups' own statements on one connection",
      TENANTS,
      MATCHES_TWO_POOLS,
      flood(t -> t.tenants().manyLookups()),
      lookups()),
  CHATTY_WORKER(
      "the batch job in one application, and lookups in another",
      TENANTS,
      MATCHES_TWO_POOLS,
      Deployment.WORKER,
      flood(t -> t.tenants().batchStep()),
      lookups()),

  HOLDER(
      "transactions of ten lookups, with 30 ms of work after each",
      TENANTS,
      KEEPS_75_PERCENT,
      flood(t -> t.tenants().slowTransaction()),
      lookups()),
  WAITING(
      "reports that sleep for 300 ms",
      TENANTS,
      KEEPS_75_PERCENT,
      flood(t -> Tenants.sleepingReport()),
      lookups()),
  WAITING_40(
      "reports that sleep for 300 ms, over a pool of 40",
      TENANTS,
      KEEPS_90_PERCENT,
      Deployment.POOL_OF_40,
      flood(t -> Tenants.sleepingReport()),
      lookups()),

  ONLY_SHORT(
      "key lookups without a pause, and nothing else",
      SALES,
      DOES_NO_HARM,
      flood(t -> t.sales().lookup())),
  ONLY_LONG("reports, and nothing else", TENANTS, DOES_NO_HARM, flood(t -> t.tenants().report())),
  TPCC(
      "TPC-C-like transactions",
      Schema.TPCC,
      DOES_NO_HARM,
      flood(t -> new Tpcc(t.plan()).transaction())),
  HOT_ROW(
      "transactions that all update one row",
      Schema.TPCC,
      DOES_NO_HARM,
      flood(t -> new Tpcc(t.plan()).hotRow())),
  REMOTE(
      "nine lookups to one medium statement, with 12 ms added to each round trip",
      TENANTS,
      DOES_NO_HARM,
      Deployment.REMOTE,
      flood(t -> t.tenants().mostlyLookups(t.number()))),
  STALL(
      "lookups and some medium statements, on a database that stops for 5 s",
      TENANTS,
      DOES_NO_HARM,
      Deployment.STALLING,
      new Flooding(4, t -> t.tenants().mostlyLookups(t.number())),
      lookups()),
  OVERLOAD(
      "reports arrive at three times the database's capacity, and the pool's timeout is 1 s",
      TENANTS,
      DOES_NO_HARM,
      Deployment.ONE_SECOND_TIMEOUT,
      new Arrivals(20 * Math.min(Plan.CPUS, 10), t -> t.tenants().report())),

  NEIGHBOUR(
      "reports and lookups, and then another application saturates the database",
      TENANTS,
      LIMIT_DOES_NOT_RISE,
      flood(t -> t.tenants().report()),
      lookups(),
      new Neighbour(t -> t.tenants().report())),
  ONSET(
      "lookups alone, and then a flood of reports",
      TENANTS,
      PROTECTS_IN_2_SECONDS,
      new Onset(t -> t.tenants().report()),
      lookups());

  final String description;
  final Schema schema;
  final Target target;
  final Deployment deployment;
  final List<Traffic> traffic;

  Load(String description, Schema schema, Target target, Traffic... traffic) {
    this(description, schema, target, ONE_APPLICATION, traffic);
  }

  Load(
      String description, Schema schema, Target target, Deployment deployment, Traffic... traffic) {
    this.description = description;
    this.schema = schema;
    this.target = target;
    this.deployment = deployment;
    this.traffic = List.of(traffic);
  }

  /** Those that run if none is named. */
  List<Contestant> contestants() {
    return switch (this) {
      case MAIN -> List.copyOf(EnumSet.range(POOL, AUTOPILOT));
      case TPCH -> List.of(BIG_POOL, AUTOPILOT, AUTOPILOT_DEGREE);
      default -> List.of(target.rival, AUTOPILOT);
    };
  }

  boolean runsOn(Server server) {
    return server == Server.POSTGRESQL || EnumSet.of(MAIN, REPORTS, CHATTY, WHALE).contains(this);
  }

  Plan adjust(Plan plan) {
    if (this == ONLY_SHORT) {
      return plan.inShortRuns();
    }
    return deployment == Deployment.STALLING ? plan.lengthenedByStall() : plan;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
