package io.sluice.internal.admin;

import static io.sluice.internal.admin.Table.real;
import static io.sluice.internal.admin.Table.text;
import static io.sluice.internal.admin.Table.whole;

import io.sluice.internal.engine.Engine;
import io.sluice.internal.usage.Dimension;
import io.sluice.internal.usage.HeavyHitters;
import io.sluice.internal.usage.Names;
import io.sluice.internal.usage.Summary;
import io.sluice.internal.usage.Tally;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rows of SHOW QUEUE STATISTICS. */
final class UsageTable {

  private UsageTable() {}

  static Table of(Engine engine, Dimension dimension, long window) {
    return of(
        engine.monitor().usage().last(window, Set.of(dimension)), dimension, Integer.MAX_VALUE);
  }

  /** It has the {@code most} heaviest names, and the row for those that were not kept. */
  static Table of(Summary summary, Dimension dimension, int most) {
    boolean byDigest = dimension == Dimension.DIGEST;
    HeavyHitters tallies = summary.by(dimension);
    List<List<@Nullable Object>> rows = new ArrayList<>();
    tallies.named().stream()
        .limit(most)
        .forEach(tally -> rows.add(rowOf(Names.shown(tally.name()), tally)));
    Tally other = tallies.other();
    if (other != null) {
      rows.add(rowOf(Names.OTHER, other));
    }
    List<Table.Column> columns =
        List.of(
            text("name"),
            text("sql"),
            whole("calls"),
            real("total_time"),
            real("p50"),
            real("p99"),
            whole("waits"),
            real("wait_time"),
            whole("refused"),
            real("connection_time"));
    return new Table(columns, rows)
        .without(byDigest ? "connection_time" : "sql")
        .largestFirst("total_time");
  }

  private static List<@Nullable Object> rowOf(@Nullable String name, Tally tally) {
    boolean ran = tally.calls() > 0;
    return Table.row(
        name,
        tally.sql(),
        tally.calls(),
        millis(tally.totalTime()),
        ran ? millis(tally.percentile(50)) : null,
        ran ? millis(tally.percentile(99)) : null,
        tally.waits(),
        millis(tally.waitTime()),
        tally.refused(),
        millis(tally.connectionTime()));
  }

  static double millis(long nanos) {
    return Math.rint(nanos / 1e3) / 1e3;
  }
}
