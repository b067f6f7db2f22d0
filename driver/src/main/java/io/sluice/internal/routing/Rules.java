package io.sluice.internal.routing;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.sluice.api.Workload;
import io.sluice.internal.config.Rule;
import io.sluice.internal.routing.CompiledRule.Action;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One version's rules, indexed so that a statement looks only at those that may match it. Each rule
 * is found by one of its conditions, the likeliest to tell it from the others. Safe for many
 * threads.
 */
final class Rules {
  private static final CompiledRule[] NO_RULES = {};
  private static final long TAG_CACHE_BYTES = 8 << 20;

  private enum Index {
    TENANT,
    TAG,
    SQL,
    USER,
    APPLICATION
  }

  /** The first matching rule for each action. */
  final class Decisions {
    private final int @Nullable [] ranks;

    private Decisions(int @Nullable [] ranks) {
      this.ranks = ranks;
    }

    @SuppressWarnings("EnumOrdinal") // Never stored.
    @Nullable CompiledRule first(Action action) {
      int rank = ranks == null ? UNDECIDED : ranks[action.ordinal()];
      return rank == UNDECIDED ? null : all.get(rank < all.size() ? rank : rank - all.size());
    }
  }

  private static final int UNDECIDED = Integer.MAX_VALUE;
  private static final int ACTIONS = Action.values().length;

  private final Decisions none = new Decisions(null);
  private final List<CompiledRule> all = new ArrayList<>();
  private final Map<String, CompiledRule[]> byTenant;
  private final Map<String, CompiledRule[]> byUser;
  private final CompiledRule[] byApplication;

  /** Null if no rule is found by its tag. */
  private final @Nullable LoadingCache<String, CompiledRule[]> byTag;

  /** Null if no rule has a condition on the SQL. */
  private final @Nullable SqlConditions bySql;

  private final boolean readsTags;

  Rules(List<Rule> rules) {
    rules.forEach(rule -> all.add(new CompiledRule(rule, all.size())));
    byTenant = grouped(Index.TENANT, Rule::tenant);
    byUser = grouped(Index.USER, Rule::user);
    byApplication = under(Index.APPLICATION).toArray(NO_RULES);
    List<CompiledRule> tagged = under(Index.TAG);
    byTag = tagged.isEmpty() ? null : cacheOf(tagged);
    bySql =
        rules.stream().anyMatch(Rule::readsSql)
            ? new SqlConditions(all, rule -> indexOf(rule) == Index.SQL)
            : null;
    readsTags = rules.stream().anyMatch(rule -> rule.tag() != null);
  }

  private static Index indexOf(Rule rule) {
    if (rule.tenant() != null) {
      return Index.TENANT;
    } else if (rule.tag() != null && rule.digest() == null) {
      return Index.TAG;
    }
    return rule.readsSql() ? Index.SQL : rule.user() != null ? Index.USER : Index.APPLICATION;
  }

  private List<CompiledRule> under(Index index) {
    return all.stream().filter(one -> indexOf(one.rule) == index).toList();
  }

  private Map<String, CompiledRule[]> grouped(Index index, Function<Rule, @Nullable String> key) {
    return under(index).stream()
        .collect(
            Collectors.groupingBy(
                one -> requireNonNull(key.apply(one.rule)),
                Collectors.collectingAndThen(
                    Collectors.toList(), group -> group.toArray(NO_RULES))));
  }

  private static LoadingCache<String, CompiledRule[]> cacheOf(List<CompiledRule> tagged) {
    return Caffeine.newBuilder()
        .executor(Runnable::run)
        .maximumWeight(TAG_CACHE_BYTES)
        .weigher((String tag, CompiledRule[] found) -> 150 + 2 * tag.length() + 4 * found.length)
        .build(tag -> tagged.stream().filter(one -> one.fitsTag(tag)).toArray(CompiledRule[]::new));
  }

  /** Whether no rule can tell the two apart. False says only that one might. */
  boolean treatAlike(Workload a, Workload b) {
    return (!readsTags || Objects.equals(a.tag(), b.tag()))
        && (byTenant.isEmpty() || Objects.equals(a.tenant(), b.tenant()));
  }

  /** {@code stats} is null for a checkout, which has no SQL. */
  Decisions decide(@Nullable ShapeStats stats, SessionSettings who, Workload workload) {
    if (all.isEmpty()) {
      return none;
    }
    SqlConditions.Matches sql = stats == null || bySql == null ? null : bySql.matching(stats);
    String tag = workload.tag();
    int[] ranks = consider(null, byApplication, sql, who, workload);
    ranks = consider(ranks, byTenant.get(CompiledRule.tenantOf(workload)), sql, who, workload);
    ranks =
        consider(ranks, byTag == null || tag == null ? null : byTag.get(tag), sql, who, workload);
    ranks = consider(ranks, sql == null ? null : sql.indexed(), sql, who, workload);
    ranks = consider(ranks, byUser.get(who.role()), sql, who, workload);
    return ranks == null ? none : new Decisions(ranks);
  }

  @SuppressWarnings("EnumOrdinal") // Never stored.
  private static int @Nullable [] consider(
      int @Nullable [] before,
      CompiledRule @Nullable [] candidates,
      SqlConditions.@Nullable Matches sql,
      SessionSettings who,
      Workload workload) {
    int[] ranks = before;
    for (CompiledRule rule : candidates == null ? NO_RULES : candidates) {
      int rank = !rule.rule.readsSql() ? rule.index : sql == null ? -1 : sql.rankOf(rule);
      if (rank >= 0 && rule.fits(who, workload)) {
        if (ranks == null) {
          ranks = new int[ACTIONS];
          Arrays.fill(ranks, UNDECIDED);
        }
        for (Action action : rule.actions) {
          ranks[action.ordinal()] = Math.min(ranks[action.ordinal()], rank);
        }
      }
    }
    return ranks;
  }
}
