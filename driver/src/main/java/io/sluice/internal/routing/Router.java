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
import io.sluice.internal.routing.CompiledRule.Action;
import io.sluice.internal.sql.Hints;
import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.ParsedSql;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Trait;
import io.sluice.internal.sql.Values;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Picks each statement's queue and priority under one version of the settings. Immutable. */
public final class Router {
  public static final int MAX_PRIORITY = 39;
  private static final int ETL_PRIORITY = 5;
  private static final int NORMAL_PRIORITY = 25;

  private static final Shape NO_SQL = Shape.of("", Lexicon.GENERIC);

  private final Settings settings;
  private final Map<String, ResourceQueue> queues = new HashMap<>();
  private final List<ResourceQueue> inNameOrder;

  private final List<Rule> inForce;
  private final Rules rules;
  private final List<ResourceQueue> budgeted;

  private final ResourceQueue defaultQueue;

  private final long shortestQuarantiningTimeout;
  private final boolean asksCosts;
  private final boolean limitsStatements;
  private final boolean ordersCallers;

  /** Queues that {@code previous} had keep their limits, and so the counts of what is running. */
  public Router(Settings settings, List<Rule> inForce, @Nullable Router previous) {
    this.settings = settings;
    this.inForce = inForce;
    this.rules = new Rules(inForce);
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
    }
    inNameOrder =
        settings.queues().values().stream().map(queue -> queueOf(queue, previous)).toList();
    budgeted = inNameOrder.stream().filter(queue -> queue.settings().hasBudget()).toList();
    shortestQuarantiningTimeout =
        settings.queues().values().stream()
            .filter(queue -> queue.quarantine() != null)
            .mapToLong(QueueSettings::statementTimeout)
            .min()
            .orElse(Settings.NONE);
    asksCosts = anyAsks;
    limitsStatements = anyLimits;
    ordersCallers = anyLimits || anyRanks;
    defaultQueue = requireNonNull(queue(settings.defaultQueue()));
  }

  private ResourceQueue queueOf(QueueSettings queue, @Nullable Router previous) {
    ResourceQueue made = queues.get(queue.name());
    if (made == null) {
      ResourceQueue before = previous == null ? null : previous.queue(queue.name());
      QueueSettings parent = queue.parent();
      made =
          new ResourceQueue(
              queue,
              before == null ? new QueueLimits(queue.name()) : before.limits(),
              parent == null ? null : queueOf(parent, previous));
      queues.put(queue.name(), made);
    }
    return made;
  }

  /** Gives each queue's limits the capacities of this version. */
  public void apply(Scheduler scheduler) {
    Set<String> parents = new HashSet<>();
    inNameOrder.forEach(
        queue -> {
          if (queue.parent() != null) {
            parents.add(queue.parent().name());
          }
        });
    for (ResourceQueue queue : inNameOrder) {
      queue
          .limits()
          .apply(
              queue.settings(),
              queue.parent() != null || parents.contains(queue.name()),
              scheduler);
    }
  }

  public Settings settings() {
    return settings;
  }

  /** Those of the settings that had not lapsed when it was made, and those of quarantines. */
  public List<Rule> rules() {
    return inForce;
  }

  /** Whether the two are sure to be routed alike, with no look at any rule. */
  public boolean treatsAlike(Workload a, Workload b) {
    return Objects.equals(a.queue(), b.queue())
        && Objects.equals(a.priority(), b.priority())
        && rules.treatAlike(a, b);
  }

  /** The queues that have a time budget of their own. */
  public List<ResourceQueue> budgeted() {
    return budgeted;
  }

  /** The least {@code statement_timeout} of a queue that quarantines. */
  public long shortestQuarantiningTimeout() {
    return shortestQuarantiningTimeout;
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
  public List<ResourceQueue> queues() {
    return inNameOrder;
  }

  public @Nullable ResourceQueue queue(String lowerCaseName) {
    return queues.get(lowerCaseName);
  }

  public String noSuchQueue(String name) {
    return "resource queue \""
        + name
        + "\" does not exist; the queues are "
        + settings.queues().keySet();
  }

  public Route route(ParsedSql<ShapeStats> sql, SessionSettings who, Workload workload) {
    return route(sql, who, workload, false);
  }

  /** A statement that is {@code spared} is routed as if there were no quarantine. */
  public Route route(
      ParsedSql<ShapeStats> sql, SessionSettings who, Workload workload, boolean spared) {
    Rules.Decisions decided = rules.decide(sql.stats(), who, workload);
    return route(
        decided,
        sql.stats().shape(),
        sql.hints(),
        who,
        workload,
        spared ? null : decided.first(Action.QUARANTINE));
  }

  /** The queue and the priority that follow from all that is known before any SQL. */
  public Route routeCheckout(SessionSettings who, Workload workload) {
    return route(rules.decide(null, who, workload), NO_SQL, Hints.NONE, who, workload, null);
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
        null,
        null);
  }

  /** The priority of a statement that has waited long: one that only its kind lowered is normal. */
  public static int agedPriority(Route route) {
    return route.isByKind()
        ? Math.min(NORMAL_PRIORITY, route.queue().settings().maxQueryPriority())
        : route.priority();
  }

  private Route route(
      Rules.Decisions decided,
      Shape shape,
      Hints hints,
      SessionSettings who,
      Workload workload,
      @Nullable CompiledRule quarantine) {
    CompiledRule chosen = decided.first(Action.OVERRIDING_QUEUE);
    String roleQueue = settings.roles().isEmpty() ? null : settings.roles().get(who.role());
    String named = null;
    String queueReason = "default_queue";
    if (chosen == null && workload.queue() != null) {
      named = workload.queue();
      queueReason = "Workload";
    } else if (chosen == null && roleQueue != null) {
      chosen = decided.first(Action.QUEUE_OF_USER);
      named = roleQueue;
      queueReason = "the role";
    } else if (chosen == null && who.queue() != null) {
      named = who.queue();
      queueReason = "the connection";
    } else if (chosen == null) {
      chosen = decided.first(Action.QUEUE);
    }
    if (chosen != null) {
      named = chosen.rule.queue();
      queueReason = chosen.label;
    }
    ResourceQueue queue = named == null ? defaultQueue : queue(named);
    String badValue = queue == null ? noSuchQueue(requireNonNull(named)) : hints.error();
    queue = queue == null ? defaultQueue : queue;

    CompiledRule rejecting = decided.first(Action.REJECTION);
    Rule rejectedBy = rejecting == null ? null : rejecting.rule;
    Rule quarantinedBy = null;
    if (quarantine != null && rejectedBy == null && queue.settings().quarantine() != null) {
      quarantinedBy = quarantine.rule;
      ResourceQueue apart = quarantinedBy.queue() == null ? null : queue(quarantinedBy.queue());
      if (apart == null) {
        rejectedBy = quarantinedBy;
      } else if (queue.settings().mode() == Mode.ENFORCE) {
        queue = apart;
        queueReason = quarantine.label;
      }
    }

    QueueSettings limits = queue.settings();
    CompiledRule overriding = decided.first(Action.OVERRIDING_PRIORITY);
    CompiledRule priorityRule = decided.first(Action.PRIORITY);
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
    } else if (overriding != null) {
      priority = overriding.rule.queryPriority();
      priorityReason = overriding.label;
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
      priorityReason = Route.BY_KIND;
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
    if (rejectedBy != null && !mayBeRejected(shape)) {
      rejectedBy = null;
    }
    return new Route(
        queue,
        queueReason,
        priority,
        priorityReason,
        queued,
        memory,
        rejectedBy,
        quarantinedBy,
        badValue);
  }

  private static boolean mayBeRejected(Shape shape) {
    return (shape.has(Trait.MANAGED) || shape.has(Trait.DDL)) && !shape.restoresSession();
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
