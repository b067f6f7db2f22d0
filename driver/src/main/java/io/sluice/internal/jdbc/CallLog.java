package io.sluice.internal.jdbc;

import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The options, parameters and pending batch of one statement, as the calls that set them, in their
 * order. Only calls that the driver has accepted are in it.
 *
 * <p>Adding only appends. Calls that later ones have replaced are dropped now and then.
 */
final class CallLog {
  /** The most that is kept for a replay. Past it, the log is full for good and copies nothing. */
  static final long MOST_BYTES = 4 << 20;

  private static final int FIRST_COMPACTION = 64;

  private final Pinning pinning;
  private List<RecordedCall> calls = new ArrayList<>(2);
  private long bytes;
  private int compactAt = FIRST_COMPACTION;
  private boolean hasBatch;
  private boolean full;

  CallLog(Pinning pinning) {
    this.pinning = pinning;
  }

  void add(String signature, @Nullable Object[] arguments) {
    long size = full ? 0 : Snapshots.bytes(arguments);
    bytes += size;
    calls.add(
        full || size > MOST_BYTES
            ? new RecordedCall(signature, arguments, null)
            : RecordedCall.of(signature, arguments, pinning));
    if (hasBatch ? bytes > MOST_BYTES : calls.size() >= compactAt || bytes > 2 * MOST_BYTES) {
      full |= hasBatch;
      compact();
    }
  }

  /** Adds one of the {@code addBatch} calls. */
  void addToBatch(String signature, @Nullable Object... arguments) {
    hasBatch = !full;
    add(signature, arguments);
  }

  /** Called when the batch has run or has been cleared. */
  void forgetBatch() {
    if (hasBatch) {
      compact();
    }
  }

  boolean isFull() {
    return full;
  }

  boolean hasBatch() {
    return hasBatch;
  }

  /**
   * Whether a replay would give another statement just what this one has.
   *
   * @param driverCopies as {@link Dialect#copiesParameters}
   */
  boolean isRepeatable(boolean driverCopies) {
    if (!hasBatch) {
      compact();
    }
    return !full
        && calls.stream()
            .allMatch(call -> call.copies() != null && (driverCopies || call.isUnchanged()));
  }

  void replayOn(Statement target, boolean driverCopies) throws SQLException {
    for (RecordedCall call : calls) {
      (driverCopies ? call : call.uncopied()).replayOn(target, pinning);
    }
  }

  /** The latest call for each parameter, by its index or name, and for each option. */
  Map<Object, RecordedCall> latest() {
    Map<Object, RecordedCall> latest = new LinkedHashMap<>();
    for (RecordedCall call : calls) {
      if (call.signature().equals("clearParameters()")) {
        latest.values().removeIf(RecordedCall::setsParameter);
      }
      if (!call.signature().startsWith("addBatch(")) {
        latest.remove(call.key()); // So that it moves to the end.
        latest.put(call.key(), call);
      }
    }
    return latest;
  }

  /** The calls that gave the parameters the values that they have now. */
  List<RecordedCall> parameters() {
    return latest().values().stream().filter(RecordedCall::setsParameter).toList();
  }

  /** Drops the batch, and each call that a later one has replaced. */
  private void compact() {
    calls = new ArrayList<>(latest().values());
    hasBatch = false;
    compactAt = 2 * calls.size() + FIRST_COMPACTION;
    bytes = calls.stream().mapToLong(call -> Snapshots.bytes(call.given())).sum();
    full |= bytes > MOST_BYTES;
    bytes = full ? 0 : bytes;
  }
}
