package io.sluice.internal.jdbc;

import java.sql.ResultSet;
import java.sql.Statement;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/** The wrappers of the results that come out as values, so that each result has just one. */
final class Cursors {
  private final SluiceConnection connection;
  private final IdentityHashMap<ResultSet, SluiceResultSet> open = new IdentityHashMap<>(2);

  Cursors(SluiceConnection connection) {
    this.connection = connection;
  }

  /** {@code owner} is null if the driver made a statement of its own for the result. */
  ResultSet wrap(ResultSet real, @Nullable Statement owner) {
    SluiceResultSet wrapper = open.get(real);
    if (wrapper == null) {
      wrapper = SluiceResultSet.create(connection, owner, real);
      wrapper.onClose(() -> open.remove(real));
      open.put(real, wrapper);
    }
    return wrapper;
  }
}
