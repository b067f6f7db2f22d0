package io.sluice.internal.jdbc;

import io.sluice.internal.engine.Work.Binder;
import java.io.InputStream;
import java.io.Reader;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The values that a prepared statement has now, kept so that its cost can be asked with them. */
final class Parameters {
  private final Map<@Nullable Object, RecordedCall> byIndex = new HashMap<>();
  private @Nullable List<RecordedCall> firstEntry;

  /** Returns a statement that passes each call on, and notes those that set parameters. */
  Statement tap(Statement target, Class<? extends Statement> type) {
    return RecordedCall.tap(
        type,
        target,
        call -> {
          Snapshots.replaceAll(call.arguments());
          byIndex.put(call.arguments()[0], call);
        },
        byIndex::clear);
  }

  void keepAsFirstEntry() {
    firstEntry = new ArrayList<>(byIndex.values());
  }

  /** Null if binding the values would use one of them up. */
  @Nullable Binder binder(boolean batch) {
    List<RecordedCall> calls = batch ? firstEntry : new ArrayList<>(byIndex.values());
    if (calls == null) {
      return null;
    }
    for (RecordedCall call : calls) {
      Object value = call.arguments()[1];
      if (value instanceof InputStream
          || value instanceof Reader
          || value instanceof Blob
          || value instanceof Clob
          || value instanceof SQLXML) {
        return null;
      }
    }
    return explain -> {
      for (RecordedCall call : calls) {
        try {
          call.replayOn(explain);
        } catch (AssertionError e) { // How pgjdbc, under -ea, meets an array that has been freed.
          throw new SQLException("A parameter cannot be bound a second time", e);
        }
      }
    };
  }
}
