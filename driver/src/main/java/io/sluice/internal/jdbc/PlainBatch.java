package io.sluice.internal.jdbc;

import io.sluice.internal.admin.RoleWatch;
import io.sluice.internal.execution.StatementHandle.Part;
import io.sluice.internal.routing.ShapeStats;
import io.sluice.internal.sql.Hints;
import io.sluice.internal.sql.ParsedSql;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.SqlCache;
import io.sluice.internal.sql.Trait;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The entries of a plain statement's batch, which is queued as one statement. */
final class PlainBatch {
  /** Null unless a cost may be asked: a batch can be large, and the driver has it already. */
  private final @Nullable List<String> texts;

  private final List<String> withAdminKeywords = new ArrayList<>(0);
  private final List<String> aboutRoles = new ArrayList<>(0);

  /** In order of last use, so that their script ends as the batch does. */
  private final Set<Shape> shapes = new LinkedHashSet<>();

  private @Nullable ShapeStats last;
  private Hints hints = Hints.NONE;

  PlainBatch(boolean keepsTexts) {
    texts = keepsTexts ? new ArrayList<>() : null;
  }

  @SuppressWarnings("ReferenceEquality") // NONE is a marker.
  void add(String sql, SqlCache<ShapeStats> cache) {
    ParsedSql<ShapeStats> entry = cache.plain(sql);
    hints = entry.hints() == Hints.NONE || hints.error() != null ? hints : entry.hints();
    if (entry.stats() != last) {
      last = entry.stats();
      shapes.remove(last.shape());
      shapes.add(last.shape());
    }
    if (entry.stats().shape().has(Trait.MAY_BE_ADMIN)) {
      withAdminKeywords.add(sql);
    }
    if (RoleWatch.mayConcern(entry.stats().shape()) && RoleWatch.mayConcern(sql)) {
      aboutRoles.add(sql);
    }
    if (texts != null) {
      texts.add(sql);
    }
  }

  @Nullable List<Part> parts() {
    return texts == null ? null : texts.stream().map(sql -> new Part(sql, null, 1)).toList();
  }

  /** The entries that may be Sluice's own statements. */
  List<String> withAdminKeywords() {
    return withAdminKeywords;
  }

  /** The entries that may drop or rename a role. */
  List<String> aboutRoles() {
    return aboutRoles;
  }

  /** The batch as a script of its distinct shapes, with the hints of its last hinted entry. */
  ParsedSql<ShapeStats> read(SqlCache<ShapeStats> cache) {
    return new ParsedSql<>(last == null || shapes.size() > 1 ? cache.script(shapes) : last, hints);
  }
}
