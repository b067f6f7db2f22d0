package io.sluice.internal.routing;

import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.Scripts;
import io.sluice.internal.sql.Shape;
import java.lang.ref.WeakReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is known of one shape on one database. */
public final class ShapeStats {
  /** What the engine works out for a shape and wants back at its next run. Immutable. */
  public interface Memo {}

  private final Shape shape;
  private final Lexicon lexicon;
  private final ShapeRuns alone;
  private final ShapeRuns batched;
  private @Nullable WeakReference<SqlConditions.Matches> matches;
  private @Nullable Memo memo;

  public ShapeStats(Shape shape, Lexicon lexicon) {
    this.shape = shape;
    this.lexicon = lexicon;
    this.alone = ShapeRuns.none(shape.hashCode());
    this.batched = ShapeRuns.none(~shape.hashCode());
  }

  public Shape shape() {
    return shape;
  }

  /** A batch takes as long as its entries together, so it has runs of its own. */
  public ShapeRuns runs(boolean batch) {
    return batch ? batched : alone;
  }

  public @Nullable Memo memo() {
    return memo;
  }

  public void memo(@Nullable Memo kept) {
    memo = kept;
  }

  /** The rules that its SQL satisfied last, unless {@link SqlConditions} has dropped them. */
  SqlConditions.@Nullable Matches matches() {
    WeakReference<SqlConditions.Matches> known = matches;
    return known == null ? null : known.get();
  }

  void matches(SqlConditions.Matches found) {
    matches = new WeakReference<>(found);
  }

  /** The distinct statements in one reading of its shape. */
  Stream<Shape> statementsOf(Shape reading) {
    return Scripts.statements(reading.text(), lexicon).stream()
        .distinct()
        .map(statement -> Shape.of(statement, lexicon));
  }
}
