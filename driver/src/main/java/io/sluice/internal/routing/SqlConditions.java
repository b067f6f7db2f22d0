package io.sluice.internal.routing;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sluice.internal.config.Rule;
import io.sluice.internal.sql.LikePattern;
import io.sluice.internal.sql.LikeSet;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Trait;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.function.Predicate;

/**
 * Which rules' conditions on the SQL a shape satisfies. Safe for many threads.
 *
 * <p>Shapes that satisfy the same rules share one {@link Matches}, which a cache of bounded weight
 * owns. A {@link ShapeStats} refers to it weakly, so a shape weighs the same under any number of
 * rules, and does not keep an old version alive.
 */
final class SqlConditions {
  private static final long CACHE_BYTES = 8 << 20;

  /**
   * The rules that a shape satisfies.
   *
   * @param ranks has the index of each. One that holds only in the unusual reading of the shape's
   *     quotes comes after all others, so the number of rules is added to its index
   * @param indexed those of them that are to be found by the SQL
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Matches(SqlConditions among, BitSet ranks, CompiledRule[] indexed) {
    /** Negative if the rule does not hold. */
    int rankOf(CompiledRule rule) {
      int unusual = among.all.size() + rule.index;
      return ranks.get(rule.index) ? rule.index : ranks.get(unusual) ? unusual : -1;
    }
  }

  private final List<CompiledRule> all;
  private final List<CompiledRule> onSql;
  private final Predicate<Rule> isIndexed;
  private final LikeSet patterns;
  private final Set<String> tables = new HashSet<>();
  private final boolean anyRejects;
  private final Cache<BitSet, Matches> shared =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(CACHE_BYTES)
          .weigher(
              (BitSet ranks, Matches matches) ->
                  200 + ranks.size() / 8 + 4 * matches.indexed.length)
          .build();

  SqlConditions(List<CompiledRule> all, Predicate<Rule> isIndexed) {
    this.all = all;
    this.isIndexed = isIndexed;
    this.onSql = all.stream().filter(one -> one.rule.readsSql()).toList();
    List<LikePattern> likes = new ArrayList<>();
    for (CompiledRule clause : onSql) {
      if (clause.rule.sqlLike() != null) {
        likes.add(LikePattern.of(clause.rule.sqlLike()));
      }
      if (clause.rule.table() != null) {
        tables.add(clause.rule.table());
      }
    }
    patterns = new LikeSet(likes);
    anyRejects = onSql.stream().anyMatch(CompiledRule::rejects);
  }

  @SuppressWarnings("ReferenceEquality") // A reload makes new rules.
  Matches matching(ShapeStats stats) {
    Matches known = stats.matches();
    if (known == null || known.among != this) {
      BitSet ranks = new BitSet();
      match(stats, stats.shape(), ranks::set);
      Shape other = stats.shape().otherReading();
      if (other != null) {
        match(stats, other, index -> ranks.set(all.size() + index));
      }
      known = shared.get(ranks, this::matchesOf);
      stats.matches(known);
    }
    return known;
  }

  private Matches matchesOf(BitSet ranks) {
    return new Matches(
        this,
        ranks,
        ranks.stream()
            .mapToObj(rank -> all.get(rank % all.size()))
            .filter(one -> isIndexed.test(one.rule))
            .toArray(CompiledRule[]::new));
  }

  private void match(ShapeStats stats, Shape shape, IntConsumer holds) {
    mark(shape, false, holds);
    if (anyRejects && shape.has(Trait.MULTI)) {
      // A rejected statement stays rejected beside a heavier one.
      stats.statementsOf(shape).forEach(statement -> mark(statement, true, holds));
    }
  }

  /** Gives the index of each rule whose conditions on the SQL hold for the shape. */
  private void mark(Shape shape, boolean onlyRejecting, IntConsumer holds) {
    BitSet liked = patterns.matching(shape.text());
    Set<String> named = shape.tablesAmong(tables);
    int pattern = 0;
    for (CompiledRule clause : onSql) {
      Rule rule = clause.rule;
      if ((rule.sqlLike() == null || liked.get(pattern++))
          && (rule.digest() == null || rule.digest().equals(shape.digest().id()))
          && (rule.kind() == null || rule.kind() == shape.kind())
          && (rule.table() == null || named.contains(rule.table()))
          && (!onlyRejecting || clause.rejects())) {
        holds.accept(clause.index);
      }
    }
  }
}
