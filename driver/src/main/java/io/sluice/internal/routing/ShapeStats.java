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
  private final RecentLatencies alone = new RecentLatencies();
  private final RecentLatencies batched = new RecentLatencies();
  private final LatencyClassifier ofAlone = new LatencyClassifier(alone);
  private final LatencyClassifier ofBatched = new LatencyClassifier(batched);
  private @Nullable WeakReference<Rules.Matches> matches;
  private @Nullable Memo memo;

  public ShapeStats(Shape shape, Lexicon lexicon) {
    this.shape = shape;
    this.lexicon = lexicon;
  }

  public Shape shape() {
    return shape;
  }

  /** A batch takes as long as its entries together, so it has a history of its own. */
  public RecentLatencies latencies(boolean batch) {
    return batch ? batched : alone;
  }

  public @Nullable Memo memo() {
    return memo;
  }

  public void memo(@Nullable Memo kept) {
    memo = kept;
  }

  LatencyClassifier classifier(boolean batch) {
    return batch ? ofBatched : ofAlone;
  }

  /** The rules that its SQL satisfied last, unless {@link Rules} has dropped them. */
  Rules.@Nullable Matches matches() {
    WeakReference<Rules.Matches> known = matches;
    return known == null ? null : known.get();
  }

  void matches(Rules.Matches found) {
    matches = new WeakReference<>(found);
  }

  /** The distinct statements in one reading of its shape. */
  Stream<Shape> statementsOf(Shape reading) {
    return Scripts.statements(reading.text(), lexicon).stream()
        .distinct()
        .map(statement -> Shape.of(statement, lexicon));
  }
}
