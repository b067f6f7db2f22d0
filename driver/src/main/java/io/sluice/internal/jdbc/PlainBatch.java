package io.sluice.internal.jdbc;

import io.sluice.internal.engine.Work.Part;
import io.sluice.internal.routing.Profile;
import io.sluice.internal.sql.Hints;
import io.sluice.internal.sql.Read;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.SqlCache;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The entries of a plain statement's batch, which is queued as one statement. */
final class PlainBatch {
  private final List<String> texts = new ArrayList<>();

  void add(@Nullable String sql) {
    texts.add(sql == null ? "" : sql);
  }

  List<Part> parts() {
    return texts.stream().map(sql -> new Part(sql, null, 1)).toList();
  }

  /**
   * Reads the batch as a script of its distinct shapes, with the hints of its last hinted entry.
   */
  @SuppressWarnings("ReferenceEquality") // NONE is a marker.
  Read<Profile> read(SqlCache<Profile> cache) {
    Set<Shape> shapes = new LinkedHashSet<>();
    Profile last = null;
    Hints hints = Hints.NONE;
    for (String sql : texts) {
      Read<Profile> entry = cache.plain(sql);
      hints = entry.hints() == Hints.NONE || hints.error() != null ? hints : entry.hints();
      if (entry.shape() != last) {
        last = entry.shape();
        // In order of last use, so that the script ends as the batch does.
        shapes.remove(last.shape());
        shapes.add(last.shape());
      }
    }
    if (last == null || shapes.size() > 1) {
      last = cache.script(shapes);
    }
    return new Read<>(last, hints);
  }
}
