package io.sluice.internal.jdbc;

import io.sluice.internal.engine.PooledLink;
import java.sql.Connection;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The client info of a lazy connection. Setting or reading it keeps no real connection. */
final class DeferredClientInfo {
  private final PoolFacts facts;
  private final Map<String, @Nullable String> values = new LinkedHashMap<>();

  DeferredClientInfo(PoolFacts facts) {
    this.facts = facts;
  }

  @Nullable String get(String name, PooledLink link) throws SQLException {
    return link.borrowed() == null && values.containsKey(name)
        ? values.get(name)
        : link.<@Nullable String>peek(real -> real.getClientInfo(name));
  }

  void set(String name, @Nullable String value, PooledLink link) throws SQLException {
    Connection real = link.borrowed();
    if (real != null) {
      real.setClientInfo(name, value);
    } else if (name == null || !facts.clientInfoNames.contains(name)) {
      // Drivers refuse names that they do not know, and callers expect to hear of it here.
      link.peek(other -> rehearse(other, name, value));
    }
    values.put(name, value);
  }

  private boolean rehearse(Connection real, String name, @Nullable String value)
      throws SQLException {
    String before = real.getClientInfo(name);
    real.setClientInfo(name, value);
    real.setClientInfo(name, before == null ? "" : before);
    return facts.clientInfoNames.add(name);
  }

  void applyTo(Connection borrowed) throws SQLException {
    for (Map.Entry<String, @Nullable String> entry : values.entrySet()) {
      borrowed.setClientInfo(entry.getKey(), entry.getValue());
    }
  }

  /** The only exception that JDBC lets {@code setClientInfo} throw. */
  static SQLClientInfoException failure(SQLException e) {
    return e instanceof SQLClientInfoException own
        ? own
        : new SQLClientInfoException(e.getMessage(), e.getSQLState(), Map.of(), e);
  }
}
