package io.sluice.bench.flood;

import static io.sluice.bench.flood.Contestant.AUTOPILOT;
import static io.sluice.bench.flood.Contestant.BIG_POOL;
import static io.sluice.bench.flood.Contestant.SMALL_POOL;
import static io.sluice.bench.flood.Query.Size.LONG;
import static io.sluice.bench.flood.Query.Size.MEDIUM;
import static io.sluice.bench.flood.Query.Size.SHORT;

import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import java.io.IOException;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;

/** What the flood's clients ask without a pause, and what arrives at a fixed rate beside them. */
enum Mix {
  MAIN("medium and long reports by turns, beside key lookups"),
  SKEWED_FLOOD("one shape, long 1 time in 10 and else quick (shown as medium), beside key lookups"),
  SKEWED_LOOKUPS("the main mix, but the lookups' own shape is long 1 time in 100"),
  FLIP("two shapes, one long and one short, that swap halfway through the measured time"),
  ONLY_SHORT("key lookups without a pause, and nothing else"),
  ONLY_LONG("long reports, and nothing else"),
  WAITING("reports that sleep for 300 ms, beside key lookups"),
  TPCH("21 TPC-H queries by turns (all shown as long), beside key lookups"),
  TPCH_SERIAL("the same, on a database whose queries have no parallel workers"),
  MARIADB("the main mix on MariaDB");

  final String description;

  Mix(String description) {
    this.description = description;
  }

  /** Those that run if none is named. */
  List<Contestant> contestants() {
    return switch (this) {
      case MAIN -> List.copyOf(EnumSet.range(SMALL_POOL, AUTOPILOT));
      case TPCH -> List.of(BIG_POOL, AUTOPILOT, Contestant.AUTOPILOT_DEGREE);
      case ONLY_SHORT, ONLY_LONG -> List.of(SMALL_POOL, AUTOPILOT);
      case WAITING -> List.of(SMALL_POOL, BIG_POOL, AUTOPILOT);
      default -> List.of(BIG_POOL, AUTOPILOT);
    };
  }

  Server server() {
    return this == MARIADB ? Server.MARIADB : Server.POSTGRESQL;
  }

  void create(TestDatabase database, Plan plan) throws SQLException, IOException {
    if (this == TPCH || this == TPCH_SERIAL) {
      Tpch.create(database, plan.tpchScale(), this == TPCH);
    } else {
      new Sales(plan.rows()).create(database);
    }
  }

  /** A client's {@code turn} grows by one with each of its queries. */
  Query flooding(Plan plan, int turn, boolean secondHalf) {
    Sales sales = new Sales(plan.rows());
    return switch (this) {
      case MAIN, SKEWED_LOOKUPS, MARIADB ->
          turn % 2 == 0 ? sales.mediumReport() : sales.longReport();
      case SKEWED_FLOOD -> sales.range("a", turn % 10 == 0 ? LONG : MEDIUM);
      case FLIP -> sales.range(secondHalf ? "a" : "b", LONG);
      case ONLY_SHORT -> sales.lookup();
      case ONLY_LONG -> sales.longReport();
      case WAITING -> sales.sleepingReport();
      case TPCH, TPCH_SERIAL -> Tpch.QUERIES.get(turn % Tpch.QUERIES.size());
    };
  }

  boolean hasArrivals() {
    return this != ONLY_SHORT && this != ONLY_LONG;
  }

  Query arriving(Plan plan, boolean secondHalf) {
    Sales sales = new Sales(plan.rows());
    return switch (this) {
      case SKEWED_LOOKUPS ->
          sales.range("a", ThreadLocalRandom.current().nextInt(100) == 0 ? LONG : SHORT);
      case FLIP -> sales.range(secondHalf ? "b" : "a", SHORT);
      case TPCH, TPCH_SERIAL -> Tpch.lookup(plan.tpchScale());
      default -> sales.lookup();
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
