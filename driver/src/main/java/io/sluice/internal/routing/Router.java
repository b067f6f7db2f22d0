package io.sluice.internal.routing;

import static io.sluice.internal.sql.Values.UNSET;
import static java.util.Objects.requireNonNull;

import io.sluice.api.Workload;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.config.Mode;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.QueueWeight;
import io.sluice.internal.config.Rule;
import io.sluice.internal.config.Settings;
import io.sluice.internal.sql.Hints;
import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.ParsedSql;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Trait;
import io.sluice.internal.sql.Values;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Picks each statement's queue and priority under one version of the settings. Immutable. */
public final class Router {
  public static final int MAX_PRIORITY = 39;
  private static final int ETL_PRIORITY = 5;
  private static final int NORMAL_PRIORITY = 25;
  private static final String BY_KIND = "its kind";
  private static final CompiledRule[] NO_RULES = {};
  private static final Shape NO_SQL = Shape.of("", Lexicon.GENERIC);

  private final Settings settings;
  private final Map<String, ResourceQueue> queues = new LinkedHashMap<>();

  /** Null if no rule has a condition on the SQL. */
  private final @Nullable Rules rules;

  private final ResourceQueue defaultQueue;
  private final CompiledRule[] checkoutRules;
  private final boolean readsTags;
  private final boolean asksCosts;
  private final boolean limitsStatements;
  private final boolean ordersCallers;

  /** Queues that {@code previous} had keep their limits, and so the counts of what is running. */
  public Router(Settings settings, @Nullable Router previous) {
    this.settings = settings;
    boolean anyAsks = false;
    boolean anyLimits = false;
    boolean anyRanks = false;
    boolean sharedLimits =
        settings.autopilot()
            || settings.workers() != null
            || settings.parallelServersTarget() != Settings.NONE;
    for (QueueSettings queue : settings.queues().values()) {
      anyAsks |= queue.asksCost();
      if (queue.mode() == Mode.ENFORCE) {
        anyLimits |= sharedLimits || queue.hasLimit();
        anyRanks |=
            queue.weight() != QueueWeight.MEDIUM || settings.poolMaxQueued() != Settings.NONE;
      }
      ResourceQueue before = previous == null ? null : previous.queue(queue.name());
      QueueLimits limits = before == null ? new QueueLimits() : before.limits();
      queues.put(queue.name(), new ResourceQueue(queue, limits));
    }
    List<CompiledRule> clauses = new ArrayList<>();
    List<CompiledRule> beforeSql = new ArrayList<>();
    for (Rule rule : settings.rules()) {
      CompiledRule clause =
          new CompiledRule(rule, rule.queue() == null ? null : queue(rule.queue()));
      clauses.add(clause);
      if (!rule.readsSql()) {
        beforeSql.add(clause);
      }
    }
    checkoutRules = beforeSql.toArray(NO_RULES);
    rules = clauses.size() > beforeSql.size() ? new Rules(clauses) : null;
    readsTags = settings.rules().stream().anyMatch(rule -> rule.tag() != null);
    asksCosts = anyAsks;
    limitsStatements = anyLimits;
    ordersCallers = anyLimits || anyRanks;
    defaultQueue = requireNonNull(queue(settings.defaultQueue()));
  }

  /** Gives each queue's limits the capacities of this version. */
  public void apply(Scheduler scheduler) {
    for (ResourceQueue queue : queues.values()) {
      queue.limits().apply(queue.settings(), scheduler);
    }
  }

  public Settings settings() {
    return settings;
  }

  /** Whether a tag can change a route. */
  public boolean readsTags() {
    return readsTags;
  }

  /** Whether any queue asks for costs. */
  public boolean asksCosts() {
    return asksCosts;
  }

  /** Whether some setting could make a statement wait. */
  public boolean limitsStatements() {
    return limitsStatements;
  }

  /** Whether the settings need a line for a pool's callers, whatever their workloads. */
  public boolean ordersCallers() {
    return ordersCallers;
  }

  public ResourceQueue defaultQueue() {
    return defaultQueue;
  }

  /** Whether the queue is of these settings, and not of earlier ones. */
  @SuppressWarnings("ReferenceEquality")
  public boolean has(ResourceQueue queue) {
    return queues.get(queue.name()) == queue;
  }

  /** In name order. */
  public Collection<ResourceQueue> queues() {
    return queues.values();
  }

  public @Nullable ResourceQueue queue(String lowerCaseName) {
    return queues.get(lowerCaseName);
  }

  public String noSuchQueue(String name) {
    return "resource queue \"" + name + "\" does not exist; the queues are " + queues.keySet();
  }

  public Route route(ParsedSql<ShapeStats> sql, SessionSettings who, Workload workload) {
    CompiledRule[] matching = rules == null ? checkoutRules : rules.matching(sql.stats());
    return route(matching, sql.stats().shape(), sql.hints(), who, workload);
  }

  /** The queue and the priority that follow from all that is known before any SQL. */
  public Route routeCheckout(SessionSettings who, Workload workload) {
    return route(checkoutRules, NO_SQL, Hints.NONE, who, workload);
  }

  /** An earlier route under these settings: to its queue, or to the default if that has gone. */
  public Route renew(Route route) {
    ResourceQueue queue = queues.getOrDefault(route.queue().name(), defaultQueue);
    return new Route(
        queue,
        route.queueReason(),
        route.priority(),
        route.priorityReason(),
        route.queued(),
        route.memory(),
        null,
        null);
  }

  /** The priority of a statement that has waited long: one that only its kind lowered is normal. */
  public static int agedPriority(Route route) {
    return route.priorityReason().equals(BY_KIND)
        ? Math.min(NORMAL_PRIORITY, route.queue().settings().maxQueryPriority())
        : route.priority();
  }

  /** {@code matching} has the rules whose conditions on the SQL hold. */
  private Route route(
      CompiledRule[] matching, Shape shape, Hints hints, SessionSettings who, Workload workload) {
    CompiledRule queueRule = null;
    CompiledRule userRule = null;
    CompiledRule priorityRule = null;
    Rule rejectedBy = null;
    for (CompiledRule clause : matching) {
      if (!clause.fits(who, workload)) {
        continue;
      }
      Rule rule = clause.rule;
      if (rule.queue() != null) {
        queueRule = queueRule == null ? clause : queueRule;
        userRule = userRule == null && rule.user() != null ? clause : userRule;
      }
      priorityRule = priorityRule == null && rule.queryPriority() != UNSET ? clause : priorityRule;
      rejectedBy = rejectedBy == null && clause.rejects() ? rule : rejectedBy;
    }

    String roleQueue = settings.roles().isEmpty() ? null : settings.roles().get(who.role());
    String named = null;
    CompiledRule chosen = null;
    String queueReason = "default_queue";
    if (workload.queue() != null) {
      named = workload.queue();
      queueReason = "Workload";
    } else if (roleQueue != null && userRule != null) {
      chosen = userRule;
    } else if (roleQueue != null) {
      named = roleQueue;
      queueReason = "the role";
    } else if (who.queue() != null) {
      named = who.queue();
      queueReason = "the connection";
    } else {
      chosen = queueRule;
    }
    ResourceQueue queue = chosen != null ? chosen.destination : named != null ? queue(named) : null;
    queueReason = chosen != null ? chosen.label : queueReason;
    String badValue = queue == null && named != null ? noSuchQueue(named) : hints.error();
    queue = queue == null ? defaultQueue : queue;
    QueueSettings limits = queue.settings();

    int priority;
    String priorityReason;
    Integer scoped = workload.priority();
    if (scoped != null && (scoped < 0 || scoped > MAX_PRIORITY)) {
      badValue = "Workload priority " + scoped + " is out of range: expected 0 to 39";
      scoped = null;
    }
    if (hints.priority() != UNSET && !shape.has(Trait.INSERT_VALUES)) {
      priority = hints.priority();
      priorityReason = "the hint";
    } else if (scoped != null) {
      priority = scoped;
      priorityReason = "Workload";
    } else if (who.priority() != UNSET) {
      priority = who.priority();
      priorityReason = "the connection";
    } else if (priorityRule != null) {
      priority = priorityRule.rule.queryPriority();
      priorityReason = priorityRule.label;
    } else if (limits.queryPriority() != UNSET) {
      priority = limits.queryPriority();
      priorityReason = "the queue";
    } else {
      priority = shape.has(Trait.ETL) ? ETL_PRIORITY : NORMAL_PRIORITY;
      priorityReason = BY_KIND;
    }
    if (priority > limits.maxQueryPriority()) {
      priority = limits.maxQueryPriority();
      priorityReason = "max_query_priority";
    }

    boolean queued =
        shape.has(Trait.MANAGED)
            && (!settings.resourceSelectOnly() || shape.has(Trait.SELECT_FAMILY));
    long memory = hints.memory() != UNSET ? hints.memory() : who.memory();
    if (queued && memory != UNSET && badValue == null) {
      badValue = tooMuchMemory(memory, limits);
    }
    if (!queued) {
      // A pool's test query and a ROLLBACK must work in a workload that names no queue.
      badValue = hints.error();
    }
    if (!shape.has(Trait.MANAGED) && !shape.has(Trait.DDL)) {
      rejectedBy = null;
    }
    return new Route(
        queue, queueReason, priority, priorityReason, queued, memory, rejectedBy, badValue);
  }

  private @Nullable String tooMuchMemory(long memory, QueueSettings queue) {
    long most = Math.min(settings.maxStatementMem(), queue.memoryLimit());
    if (memory <= most) {
      return null;
    }
    return "statement_mem of %s is above the %s of %s"
        .formatted(
            Values.memoryText(memory),
            most == settings.maxStatementMem()
                ? "max_statement_mem"
                : "memory_limit of queue \"" + queue.name() + "\"",
            Values.memoryText(most));
  }
}
