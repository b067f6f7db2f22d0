package io.sluice.simulation;

import io.sluice.internal.config.ConfigException;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.engine.IsolatedEngine;
import io.sluice.internal.pool.FixedPoolAdapter;
import io.sluice.testing.LeakCheck;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One JVM of an application: its pools, and perhaps Sluice above them. */
final class Pod {
  private static final Map<String, String> SETTINGS = Map.of("autopilot", "on");

  private final SimulatedDatabase database;
  private final List<SimulatedPool> pools;

  /** Null for a rival. */
  private final IsolatedEngine sluice;

  Pod(SimulatedClock clock, SimulatedDatabase database, Contestant contestant, long timeoutMillis) {
    this.database = database;
    this.pools =
        poolSizes(contestant).stream()
            .map(size -> new SimulatedPool(clock, database, size, timeoutMillis))
            .toList();
    try {
      Map<String, String> settings =
          contestant instanceof Contestant.Configured configured
              ? configured.settings()
              : contestant instanceof Contestant.Autopilot ? SETTINGS : null;
      this.sluice =
          settings == null
              ? null
              : new IsolatedEngine(clock, settings, new FixedPoolAdapter(pools.get(0)));
    } catch (ConfigException | SQLException e) {
      throw new AssertionError("Sluice did not start: " + e.getMessage(), e);
    }
  }

  private static List<Integer> poolSizes(Contestant contestant) {
    if (contestant instanceof Contestant.TwoPools two) {
      return List.of(two.forLookups(), two.forFlood());
    } else if (contestant instanceof Contestant.OnePool one) {
      return List.of(one.size());
    } else if (contestant instanceof Contestant.Configured configured) {
      return List.of(configured.poolSize());
    }
    return List.of(((Contestant.Autopilot) contestant).poolSize());
  }

  Connection connect(Request.Kind kind) throws SQLException {
    return sluice != null
        ? sluice.checkOut()
        : pools.get(kind == Request.Kind.LOOKUP ? 0 : pools.size() - 1).borrow();
  }

  /** The row of {@code SHOW QUEUE AUTOPILOT}, or its error. It leaves the pool alone. */
  Map<String, String> showAutopilot() {
    try (Connection connection = sluice.wrap(StubConnection.open(database, () -> {}));
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery("SHOW QUEUE AUTOPILOT")) {
      Map<String, String> row = new LinkedHashMap<>();
      if (rows.next()) {
        for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
          row.put(rows.getMetaData().getColumnLabel(i), rows.getString(i));
        }
      }
      return row;
    } catch (SQLException e) {
      return Map.of("error", e.toString());
    }
  }

  /** Null for a rival. */
  Engine engine() {
    return sluice == null ? null : sluice.engine();
  }

  /** What is still borrowed, running or counted. */
  List<String> leaks() {
    List<String> leaks = new ArrayList<>();
    for (SimulatedPool pool : pools) {
      if (pool.lent() > 0) {
        leaks.add(pool.lent() + " borrowed connections");
      }
    }
    if (sluice != null) {
      leaks.addAll(LeakCheck.leaks(sluice.engine()));
    }
    return leaks;
  }

  void close() {
    pools.forEach(SimulatedPool::close);
  }
}
