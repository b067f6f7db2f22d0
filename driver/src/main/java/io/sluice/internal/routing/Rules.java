package io.sluice.internal.routing;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sluice.internal.config.Rule;
import io.sluice.internal.sql.LikePattern;
import io.sluice.internal.sql.LikeSet;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Trait;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * One version's rules, and which of them a shape's SQL satisfies. Safe for many threads.
 *
 * <p>Shapes that satisfy the same rules share one {@link Matches}, which a cache of bounded weight
 * owns. A {@link ShapeStats} refers to it weakly, so a shape weighs the same under any number of
 * rules, and does not keep an old version alive.
 */
final class Rules {
  private static final long CACHE_BYTES = 8 << 20;

  /** The rules whose conditions on the SQL hold, in the order in which they apply. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Matches(Rules among, CompiledRule[] found) {}

  private final List<CompiledRule> clauses;
  private final LikeSet patterns;
  private final Set<String> tables = new HashSet<>();
  private final boolean anyRejects;

  private final Cache<List<CompiledRule>, Matches> shared =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(CACHE_BYTES)
          .weigher((List<CompiledRule> found, Matches matches) -> 160 + 4 * found.size())
          .build();

  Rules(List<CompiledRule> clauses) {
    this.clauses = clauses;
    List<LikePattern> likes = new ArrayList<>();
    for (CompiledRule clause : clauses) {
      if (clause.rule.sqlLike() != null) {
        likes.add(LikePattern.of(clause.rule.sqlLike()));
      }
      if (clause.rule.table() != null) {
        tables.add(clause.rule.table());
      }
    }
    patterns = new LikeSet(likes);
    anyRejects = clauses.stream().anyMatch(CompiledRule::rejects);
  }

  @SuppressWarnings("ReferenceEquality") // A reload makes new rules.
  CompiledRule[] matching(ShapeStats stats) {
    Matches known = stats.matches();
    if (known == null || known.among != this) {
      // A rule holds if it does in either reading of the quotes. The usual one's come first.
      Set<CompiledRule> inOrder = new LinkedHashSet<>(match(stats, stats.shape()));
      Shape other = stats.shape().otherReading();
      if (other != null) {
        inOrder.addAll(match(stats, other));
      }
      CompiledRule[] found = inOrder.toArray(new CompiledRule[0]);
      known = shared.get(Arrays.asList(found), key -> new Matches(this, found));
      stats.matches(known);
    }
    return known.found;
  }

  private List<CompiledRule> match(ShapeStats stats, Shape shape) {
    BitSet holds = new BitSet();
    mark(shape, false, holds);
    if (anyRejects && shape.has(Trait.MULTI)) {
      // A rejected statement stays rejected beside a heavier one.
      stats.statementsOf(shape).forEach(statement -> mark(statement, true, holds));
    }
    return holds.stream().mapToObj(clauses::get).toList();
  }

  /** Sets the index of each rule whose conditions on the SQL hold for the shape. */
  private void mark(Shape shape, boolean onlyRejecting, BitSet holds) {
    BitSet liked = patterns.matching(shape.text());
    Set<String> named = shape.tablesAmong(tables);
    int pattern = 0;
    for (int i = 0; i < clauses.size(); i++) {
      Rule rule = clauses.get(i).rule;
      if ((rule.sqlLike() == null || liked.get(pattern++))
          && (rule.digest() == null || rule.digest().equals(shape.digest().id()))
          && (rule.kind() == null || rule.kind() == shape.kind())
          && (rule.table() == null || named.contains(rule.table()))
          && (!onlyRejecting || clauses.get(i).rejects())) {
        holds.set(i);
      }
    }
  }
}
