package io.sluice.internal.admin;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.cluster.ClusterCoordinator;
import io.sluice.internal.config.Type;
import io.sluice.internal.usage.Dimension;
import io.sluice.internal.usage.Usage;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The SHOW statements that tell what the queues and their users are doing. */
final class Show {
  private Show() {}

  /** Returns null, and has read nothing, if the statement is none of them. */
  static @Nullable Command parse(Words in) throws SQLException {
    if (in.take("SHOW", "RESOURCE", "QUEUES")) {
      return parseEnd(in, Report.QUEUES, 0, null);
    } else if (in.take("SHOW", "QUEUE", "ACTIVITY")) {
      return parseEnd(in, Report.ACTIVITY, 0, "age");
    } else if (in.take("SHOW", "QUEUE", "CONNECTIONS")) {
      return parseEnd(in, Report.CONNECTIONS, 0, "age");
    } else if (in.take("SHOW", "QUEUE", "AUTOPILOT")) {
      return parseEnd(in, Report.AUTOPILOT, 0, null);
    } else if (in.take("SHOW", "QUEUE", "RULES")) {
      return parseEnd(in, Report.RULES, 0, null);
    } else if (in.take("SHOW", "QUEUE", "ADVICE")) {
      return parseEnd(in, Report.ADVICE, parseWindow(in), null);
    } else if (in.take("SHOW", "QUEUE", "STATISTICS")) {
      Report report = in.take("BY") ? parseDimension(in) : Report.BY_DIGEST;
      return parseEnd(in, report, parseWindow(in), "total_time");
    }
    return null;
  }

  private static Report parseDimension(Words in) throws SQLException {
    for (Dimension dimension : Dimension.values()) {
      if (in.take(dimension.name())) {
        return Report.valueOf("BY_" + dimension);
      }
    }
    throw in.expected("DIGEST, TAG, TENANT or QUEUE");
  }

  private static long parseWindow(Words in) throws SQLException {
    if (!in.take("LAST")) {
      return Usage.LONGEST_WINDOW;
    }
    return window(in.duration());
  }

  /** The nanoseconds of a duration that statistics can cover. */
  static long window(String duration) throws SQLException {
    long window;
    try {
      window = Type.DURATION.parse(duration);
    } catch (IllegalArgumentException e) {
      throw Failure.BAD_VALUE.because("LAST takes a duration with a unit, such as 30s, 5m or 1h");
    }
    if (window > Usage.LONGEST_WINDOW) {
      throw Failure.BAD_VALUE.because("statistics cover the last hour, so LAST can be 1h at most");
    }
    return window;
  }

  /** {@code order} is the column by which each JVM sorts its rows, largest first, if any. */
  private static Command.Local parseEnd(
      Words in, Report report, long window, @Nullable String order) throws SQLException {
    boolean ofCluster = in.take("CLUSTER");
    in.expectEnd();
    return caller -> {
      if (report == Report.BY_TAG || report == Report.BY_TENANT) {
        caller.requireSuperuser("see statistics by tag or tenant");
      }
      return ofCluster
          ? ofCluster(caller, report, window, order)
          : Answer.of(
              requireNonNull(
                  report.tables(caller.engine(), Long.toString(window)).get(Report.ROWS)));
    };
  }

  private static Answer ofCluster(Caller caller, Report report, long window, @Nullable String order)
      throws SQLException {
    caller.requireSuperuser("see the whole cluster");
    ClusterCoordinator cluster = caller.engine().cluster();
    if (cluster == null) {
      throw Failure.UNSUPPORTED.because("CLUSTER needs the setting cluster.redis");
    }
    ClusterReport all = ClusterReport.gather(cluster, report, Long.toString(window));
    return new Answer(
        order == null ? all.rows() : all.rows().largestFirst(order), -1, all.warning());
  }
}
