package io.sluice.internal.monitor;

import io.sluice.api.Workload;
import io.sluice.internal.errors.Errors;
import io.sluice.internal.routing.ResourceQueue;
import io.sluice.internal.runtime.Log;
import io.sluice.internal.sql.Digest;
import io.sluice.internal.sql.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One connection that the application holds, as another thread saw it at one moment.
 *
 * @param identity the same object for as long as the connection is held
 * @param origin its tag or its call site, which is slow to work out; either may be unknown
 * @param age the nanoseconds for which it has been held
 * @param idle the nanoseconds for which it has done nothing, to within half a second
 * @param pinnedBy why it could not be given back for a wait, if that is known
 * @param sql its present statement, or else its last
 */
public record HeldConnection(
    Object identity,
    ResourceQueue queue,
    Workload workload,
    Supplier<@Nullable String> origin,
    Thread thread,
    State state,
    long age,
    long idle,
    @Nullable String pinnedBy,
    @Nullable Shape sql) {
  private static final int MOST_NAMED = 3;
  private static final int LONGEST_TEXT = 128;

  /** What it is doing. */
  public enum State {
    RUNNING,
    WAITING,
    IDLE,
    IDLE_IN_TRANSACTION;

    public String label() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
  }

  /** The end of a message, which names those that hold most of these connections. */
  public static String topHolders(List<HeldConnection> held) {
    Map<List<@Nullable Object>, List<HeldConnection>> alike = new LinkedHashMap<>();
    held.stream()
        .sorted(Comparator.comparingLong(HeldConnection::age).reversed())
        .forEach(one -> alike.computeIfAbsent(one.likeness(), same -> new ArrayList<>()).add(one));
    return held.isEmpty()
        ? ""
        : alike.values().stream()
            .sorted(Comparator.comparingInt(group -> -group.size()))
            .limit(MOST_NAMED)
            .map(HeldConnection::describe)
            .collect(Collectors.joining("; ", ". Holders: ", ""));
  }

  /** Only some checkouts have a call site, so the SQL is the better sign of the same code. */
  private List<@Nullable Object> likeness() {
    return Arrays.asList(queue.name(), workload.tag(), sql == null ? origin.get() : sql);
  }

  private static String describe(List<HeldConnection> oldestFirst) {
    HeldConnection oldest = oldestFirst.get(0);
    StringBuilder text =
        new StringBuilder("%d in queue \"%s\"".formatted(oldestFirst.size(), oldest.queue.name()));
    oldestFirst.stream()
        .map(one -> one.origin.get())
        .filter(Objects::nonNull)
        .findFirst()
        .ifPresent(from -> text.append(" from ").append(cut(from)));
    text.append(
        " (longest %s, %s, thread %s"
            .formatted(
                Errors.millis(oldest.age), oldest.state.label(), cut(oldest.thread.getName())));
    return text.append(oldest.sql == null ? "" : ", SQL " + describe(oldest.sql.digest()))
        .append(')')
        .toString();
  }

  private static String describe(Digest digest) {
    return cut(digest.sql()) + ", digest " + digest.id();
  }

  private static String cut(String text) {
    return Log.oneLine(
        text.length() <= LONGEST_TEXT ? text : text.substring(0, LONGEST_TEXT) + "...");
  }
}
