package io.sluice.internal.config;

import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Builds the queues from what was given, with all that they inherit, and checks each. */
final class QueueResolver {
  static final int MOST_QUEUES = 10_000;

  private static final BandLimits STANDARD_BAND = new BandLimits(20, 200);
  private static final BandLimits STANDARD_HIGH_BAND = new BandLimits(40, 400);

  private final Lookup in;
  private final RawSettings given;
  private final Mode mode;
  private final Map<Band, BandLimits> globalBands;

  QueueResolver(Lookup in) {
    this.in = in;
    this.given = in.given();
    this.mode = in.get(Setting.MODE);
    this.globalBands = globalBands(in);
  }

  /** In name order. */
  Map<String, QueueSettings> queues() throws ConfigException {
    SortedSet<String> names = given.names(Setting.QUEUE_MODE);
    if (names.size() > MOST_QUEUES) {
      given.problem(
          Setting.QUEUE_MODE, names.last(), "there may be at most " + MOST_QUEUES + " queues");
      given.throwIfWrong();
    }
    if (names.contains(Settings.NO_QUEUE)) {
      given.problem(Setting.QUEUE_MODE, Settings.NO_QUEUE, "the queue name 'none' is reserved");
    }
    names.add(Settings.PG_DEFAULT);
    given.checkReferences(names);

    Map<String, QueueSettings> queues = new TreeMap<>();
    Map<String, String> parents = new TreeMap<>();
    for (String name : names) {
      String parent = in.find(Setting.QUEUE_PARENT, name);
      if (parent == null) {
        queues.put(name, queue(name, null));
      } else {
        parents.put(name, parent);
      }
    }
    parents.forEach(
        (name, parent) -> {
          if (parents.containsKey(parent)) {
            given.problem(Setting.QUEUE_PARENT.key(name), "a parent may not have a parent itself");
          }
          queues.put(name, queue(name, queues.get(parent)));
        });
    queues.values().forEach(this::check);
    return Collections.unmodifiableMap(new LinkedHashMap<>(queues));
  }

  private QueueSettings queue(String name, @Nullable QueueSettings parent) {
    // With no settings at all, nothing may wait that would not wait without Sluice.
    boolean builtInLimit = name.equals(Settings.PG_DEFAULT) && !given.isEmpty();
    long active = builtInLimit ? Settings.PG_DEFAULT_ACTIVE_STATEMENTS : Settings.NONE;
    return new QueueSettings(
        name,
        mode(name, parent),
        in.getOr(Setting.QUEUE_ACTIVE_STATEMENTS, name, null, active),
        in.get(Setting.QUEUE_MAX_COST, name),
        in.get(Setting.QUEUE_MIN_COST, name),
        in.get(Setting.QUEUE_COST_OVERCOMMIT, name),
        in.get(Setting.QUEUE_MEMORY_LIMIT, name),
        in.get(Setting.QUEUE_PRIORITY, name),
        in.get(Setting.QUEUE_MAX_QUEUED, name),
        in.get(Setting.QUEUE_TIMEOUT, name),
        in.get(Setting.QUEUE_STATEMENT_TIMEOUT, name),
        in.intOrUnset(Setting.QUEUE_QUERY_PRIORITY, name),
        in.get(Setting.QUEUE_MAX_QUERY_PRIORITY, name),
        in.get(Setting.QUEUE_TENANT_ACTIVE_STATEMENTS, name),
        in.get(Setting.QUEUE_TENANT_MAX_QUEUED, name),
        in.get(Setting.QUEUE_MAX_CONNECTIONS, name),
        in.get(Setting.QUEUE_TENANT_MAX_CONNECTIONS, name),
        in.get(Setting.QUEUE_TRANSACTION_TIMEOUT, name),
        in.get(Setting.QUEUE_IDLE_IN_TRANSACTION_TIMEOUT, name),
        in.get(Setting.QUEUE_TIME_BUDGET, name),
        in.get(Setting.QUEUE_TENANT_TIME_BUDGET, name),
        parent,
        in.find(Setting.QUEUE_PAUSE_WHEN, name),
        quarantine(name),
        bands(name));
  }

  /** A global {@code off} or {@code observe} that was set at run time is the kill switch. */
  private Mode mode(String name, @Nullable QueueSettings parent) {
    Mode own = in.getOr(Setting.QUEUE_MODE, name, null, parent == null ? mode : parent.mode());
    if (own == mode || mode == Mode.ENFORCE || !given.isChange(Setting.MODE.pattern())) {
      return own;
    }
    in.warn(Setting.QUEUE_MODE, name, "has no effect until RESET GLOBAL sluice.mode");
    return in.replace(Setting.QUEUE_MODE, name, mode);
  }

  private @Nullable QuarantineSettings quarantine(String name) {
    QuarantineSettings read =
        new QuarantineSettings(
            in.get(Setting.QUEUE_QUARANTINE_AFTER, name),
            in.get(Setting.QUEUE_QUARANTINE_FOR, name),
            in.find(Setting.QUEUE_QUARANTINE_QUEUE, name));
    if (name.equals(read.queue())) {
      given.problem(Setting.QUEUE_QUARANTINE_QUEUE.key(name), "must be another queue");
    }
    if (read.after() == Settings.NONE) {
      return null;
    }
    if (in.get(Setting.QUEUE_STATEMENT_TIMEOUT, name) == Settings.NONE) {
      in.warn(Setting.QUEUE_QUARANTINE_AFTER, name, "has no effect with no statement_timeout");
    }
    return read;
  }

  private Map<Band, BandLimits> bands(String name) {
    Map<Band, BandLimits> bands = new EnumMap<>(Band.class);
    globalBands.forEach(
        (band, global) ->
            bands.put(
                band,
                new BandLimits(
                    in.getOr(Setting.QUEUE_BAND_MAX_CONCURRENT, name, band, global.maxConcurrent()),
                    in.getOr(Setting.QUEUE_BAND_MAX_QUEUED, name, band, global.maxQueued()))));
    return Collections.unmodifiableMap(bands);
  }

  private static Map<Band, BandLimits> globalBands(Lookup in) {
    boolean on = in.get(Setting.BANDS);
    Map<Band, BandLimits> bands = new EnumMap<>(Band.class);
    for (Band band : Band.values()) {
      BandLimits standard = band == Band.HIGH ? STANDARD_HIGH_BAND : STANDARD_BAND;
      bands.put(
          band,
          new BandLimits(
              in.getOr(
                  Setting.BAND_MAX_CONCURRENT,
                  "",
                  band,
                  on ? standard.maxConcurrent() : Settings.NONE),
              in.getOr(
                  Setting.BAND_MAX_QUEUED, "", band, on ? standard.maxQueued() : Settings.NONE)));
    }
    return bands;
  }

  private void check(QueueSettings queue) {
    String name = queue.name();
    if (!name.equals(Settings.PG_DEFAULT) && !in.hasAny(Setting.THRESHOLDS, name)) {
      given.problem(
          Setting.QUEUE_MODE,
          name,
          "the queue '"
              + Text.printable(name)
              + "' needs active_statements or max_cost, or a limit on connections or transactions, a time budget, a parent or pause_when");
    } else if (queue.memoryLimit() != Settings.NONE
        && queue.activeStatements() == Settings.NONE
        && Double.isInfinite(queue.maxCost())
        && !given.isBad(Setting.QUEUE_ACTIVE_STATEMENTS.key(name))) {
      given.conflict(
          Setting.QUEUE_MEMORY_LIMIT.key(name),
          Setting.QUEUE_MAX_COST.key(name),
          "memory is shared out by active_statements or max_cost, so one of them must be a limit");
    }
    if (queue.minCost() > queue.maxCost()) {
      in.conflict(Setting.QUEUE_MIN_COST, "must not exceed", Setting.QUEUE_MAX_COST, name);
    }
    QueueSettings parent = queue.parent();
    if (parent != null) {
      if (queue.mode() != parent.mode()) {
        given.problem(Setting.QUEUE_MODE.key(name), "must be the same as its parent's");
      }
      refuseInBoth(Setting.QUEUE_TENANT_ACTIVE_STATEMENTS, name, parent.name());
      refuseInBoth(Setting.QUEUE_TENANT_MAX_CONNECTIONS, name, parent.name());
    }
  }

  /** A statement or a connection counts as its tenant's in one queue only. */
  private void refuseInBoth(Setting<Long> limit, String name, String parent) {
    if (in.get(limit, name) != Settings.NONE && in.get(limit, parent) != Settings.NONE) {
      given.problem(limit.key(name), "set it for the queue or for its parent, and not for both");
    }
  }
}
