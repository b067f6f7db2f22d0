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
 * owns. A {@link Profile} refers to it weakly, so a shape weighs the same under any number of
 * rules, and does not keep an old version alive.
 */
final class Rules {
  private static final long CACHE_BYTES = 8 << 20;

  /** The rules whose conditions on the SQL hold, in the order in which they apply. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Matches(Rules among, Clause[] found) {}

  private final List<Clause> clauses;
  private final LikeSet patterns;
  private final Set<String> tables = new HashSet<>();
  private final boolean anyRejects;

  private final Cache<List<Clause>, Matches> shared =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(CACHE_BYTES)
          .weigher((List<Clause> found, Matches matches) -> 160 + 4 * found.size())
          .build();

  Rules(List<Clause> clauses) {
    this.clauses = clauses;
    List<LikePattern> likes = new ArrayList<>();
    for (Clause clause : clauses) {
      if (clause.rule.sqlLike() != null) {
        likes.add(LikePattern.of(clause.rule.sqlLike()));
      }
      if (clause.rule.table() != null) {
        tables.add(clause.rule.table());
      }
    }
    patterns = new LikeSet(likes);
    anyRejects = clauses.stream().anyMatch(Clause::rejects);
  }

  @SuppressWarnings("ReferenceEquality") // A reload makes new rules.
  Clause[] matching(Profile profile) {
    Matches known = profile.matches();
    if (known == null || known.among != this) {
      // A rule holds if it does in either reading of the quotes. The usual one's come first.
      Set<Clause> inOrder = new LinkedHashSet<>(match(profile, profile.shape()));
      Shape other = profile.shape().otherReading();
      if (other != null) {
        inOrder.addAll(match(profile, other));
      }
      Clause[] found = inOrder.toArray(new Clause[0]);
      known = shared.get(Arrays.asList(found), key -> new Matches(this, found));
      profile.matches(known);
    }
    return known.found;
  }

  private List<Clause> match(Profile profile, Shape shape) {
    BitSet holds = new BitSet();
    mark(shape, false, holds);
    if (anyRejects && shape.has(Trait.MULTI)) {
      // A rejected statement stays rejected beside a heavier one.
      profile.statementsOf(shape).forEach(statement -> mark(statement, true, holds));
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
          && (rule.kind() == null || rule.kind() == shape.kind())
          && (rule.table() == null || named.contains(rule.table()))
          && (!onlyRejecting || clauses.get(i).rejects())) {
        holds.set(i);
      }
    }
  }
}
