package io.sluice.internal.routing;

import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.Scripts;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Trait;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What is known of one shape on one database. */
public final class Profile {
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Matches(List<Clause> among, Clause[] found) {}

  /** What the engine works out for a shape and wants back at its next run. Immutable. */
  public interface Memo {}

  private final Shape shape;
  private final Lexicon lexicon;
  private final History alone = new History();
  private final History batched = new History();
  private final Belief ofAlone = new Belief(alone);
  private final Belief ofBatched = new Belief(batched);
  private @Nullable Matches matches;
  private @Nullable Memo memo;

  public Profile(Shape shape, Lexicon lexicon) {
    this.shape = shape;
    this.lexicon = lexicon;
  }

  public Shape shape() {
    return shape;
  }

  /** A batch takes as long as its entries together, so it has a history of its own. */
  public History history(boolean batch) {
    return batch ? batched : alone;
  }

  public @Nullable Memo memo() {
    return memo;
  }

  public void memo(Memo kept) {
    memo = kept;
  }

  Belief belief(boolean batch) {
    return batch ? ofBatched : ofAlone;
  }

  /** The rules whose conditions on the SQL hold, found once for each list of rules. */
  @SuppressWarnings("ReferenceEquality") // A reload makes a new list.
  Clause[] matching(List<Clause> rules) {
    Matches known = matches;
    if (known == null || known.among != rules) {
      known = new Matches(rules, match(rules));
      matches = known;
    }
    return known.found;
  }

  /** A rule holds if it does in either reading of the quotes. The usual one's come first. */
  private Clause[] match(List<Clause> rules) {
    Set<Clause> found = new LinkedHashSet<>(match(rules, shape));
    Shape other = shape.otherReading();
    if (other != null) {
      found.addAll(match(rules, other));
    }
    return found.toArray(new Clause[0]);
  }

  private List<Clause> match(List<Clause> rules, Shape shape) {
    List<Clause> found = new ArrayList<>();
    List<Shape> parts = null;
    for (Clause rule : rules) {
      boolean fits = rule.fits(shape);
      if (!fits && rule.rejects() && shape.has(Trait.MULTI)) {
        // A rejected statement stays rejected beside a heavier one.
        parts = parts == null ? parts(shape) : parts;
        fits = parts.stream().anyMatch(rule::fits);
      }
      if (fits) {
        found.add(rule);
      }
    }
    return found;
  }

  private List<Shape> parts(Shape shape) {
    return Scripts.split(shape.text(), lexicon).stream()
        .distinct()
        .map(part -> Shape.of(part, lexicon))
        .toList();
  }
}
