package io.sluice.internal.routing;

import static io.sluice.internal.sql.Values.UNSET;
import static java.util.Objects.requireNonNull;

import io.sluice.api.Workload;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.Rule;
import io.sluice.internal.config.Settings;
import io.sluice.internal.sql.Hints;
import io.sluice.internal.sql.Read;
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

  private final Settings settings;
  private final Map<String, Destination> queues = new LinkedHashMap<>();
  private final List<Clause> rules = new ArrayList<>();
  private final Destination fallback;
  private final boolean asksCosts;

  /** Queues that {@code previous} had keep their limits, and so the counts of what is running. */
  public Router(Settings settings, @Nullable Router previous) {
    this.settings = settings;
    boolean anyAsks = false;
    for (QueueSettings queue : settings.queues().values()) {
      anyAsks |= queue.asksCost();
      Destination before = previous == null ? null : previous.queue(queue.name());
      QueueLimits limits = before == null ? new QueueLimits() : before.limits();
      queues.put(queue.name(), new Destination(queues.size(), queue, limits));
    }
    for (Rule rule : settings.rules()) {
      rules.add(new Clause(rule, rule.queue() == null ? null : queue(rule.queue())));
    }
    asksCosts = anyAsks;
    fallback = requireNonNull(queue(settings.defaultQueue()));
  }

  /** Gives each queue's limits the capacities of this version. */
  public void apply(Scheduler scheduler) {
    for (Destination queue : queues.values()) {
      queue.limits().apply(queue.settings(), scheduler);
    }
  }

  public Settings settings() {
    return settings;
  }

  /** Whether any queue asks for costs. */
  public boolean asksCosts() {
    return asksCosts;
  }

  /** In name order. */
  public Collection<Destination> queues() {
    return queues.values();
  }

  public @Nullable Destination queue(String lowerCaseName) {
    return queues.get(lowerCaseName);
  }

  public String noSuchQueue(String name) {
    return "resource queue \"" + name + "\" does not exist; the queues are " + queues.keySet();
  }

  public Route route(Read<Profile> sql, Requester who, Workload workload) {
    Shape shape = sql.shape().shape();
    Hints hints = sql.hints();
    Clause queueRule = null;
    Clause userRule = null;
    Clause priorityRule = null;
    Rule rejectedBy = null;
    if (!rules.isEmpty()) {
      for (Clause clause : sql.shape().matching(rules)) {
        if (!clause.fits(who, workload)) {
          continue;
        }
        Rule rule = clause.rule;
        if (rule.queue() != null) {
          queueRule = queueRule == null ? clause : queueRule;
          userRule = userRule == null && rule.user() != null ? clause : userRule;
        }
        priorityRule =
            priorityRule == null && rule.queryPriority() != UNSET ? clause : priorityRule;
        rejectedBy = rejectedBy == null && clause.rejects() ? rule : rejectedBy;
      }
    }

    String roleQueue = settings.roles().isEmpty() ? null : settings.roles().get(who.role());
    String named = null;
    Clause chosen = null;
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
    Destination queue = chosen != null ? chosen.destination : named != null ? queue(named) : null;
    queueReason = chosen != null ? chosen.label : queueReason;
    String badValue = queue == null && named != null ? noSuchQueue(named) : hints.error();
    queue = queue == null ? fallback : queue;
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
      priorityReason = "its kind";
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
