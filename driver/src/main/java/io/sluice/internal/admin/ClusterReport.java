package io.sluice.internal.admin;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.cluster.ClusterCoordinator;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.runtime.Log;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A report of every JVM of a cluster. Each table has all their rows, and a last column {@code jvm}.
 *
 * @param warning null unless some JVM is missing
 */
record ClusterReport(Map<String, Table> tables, @Nullable String warning) {
  static ClusterReport gather(ClusterCoordinator cluster, Report report, String argument)
      throws SQLException {
    Map<String, Table> all = new LinkedHashMap<>();
    int answered = 0;
    for (Map.Entry<String, byte[]> reply : cluster.askAll(report + " " + argument).entrySet()) {
      Map<String, Table> tables = read(reply.getValue());
      answered += tables.isEmpty() ? 0 : 1;
      tables.forEach(
          (name, table) -> all.merge(name, table.with("jvm", reply.getKey()), Table::plus));
    }
    if (answered == 0) {
      throw new SQLTransientException("No JVM of the cluster answered in time", "58000");
    }
    return new ClusterReport(
        all,
        answered >= cluster.jvms()
            ? null
            : "Only %d of the cluster's %d JVMs answered. One of Sluice 0.1 never does"
                .formatted(answered, cluster.jvms()));
  }

  private static Map<String, Table> read(byte[] reply) {
    try {
      return TableBytes.read(reply);
    } catch (IOException | IllegalArgumentException e) {
      Log.get().debug("Could not read a JVM's reply", e);
      return Map.of();
    }
  }

  /** This JVM's reply. It is empty if the request is a later release's, or fails. */
  static byte[] reply(Engine engine, String request) {
    String[] words = request.split(" ", 2);
    try {
      return TableBytes.write(Report.valueOf(words[0]).tables(engine, words[1]));
    } catch (SQLException | IllegalArgumentException e) {
      Log.get().debug("Could not answer a request from the cluster", e);
      return new byte[0];
    }
  }

  Table rows() {
    return requireNonNull(tables.get(Report.ROWS));
  }

  /** The sum of the JVMs' counts, for a request that does something. */
  int count() {
    return rows().rows().stream()
        .mapToInt(row -> row.get(0) instanceof Long count ? count.intValue() : 0)
        .sum();
  }
}
