package io.sluice.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.connection.ConnectionHolder;
import io.sluice.internal.pool.PoolAdapter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The settings that an application has on its connection, and what the pooled connection had
 * before. They are read from the driver, and set through the pool, which may track them.
 */
final class ConnectionSettings implements ConnectionHolder.State {
  /** What the application's own calls have set. */
  private final Map<ConnectionSetting, Object> set = new EnumMap<>(ConnectionSetting.class);

  /**
   * What it found, and may rely on. A pool that resets nothing can lend another state next time.
   */
  private final Map<ConnectionSetting, Object> found = new EnumMap<>(ConnectionSetting.class);

  /** What the current pooled connection had before anything was set on it. */
  private final Map<ConnectionSetting, Object> original = new EnumMap<>(ConnectionSetting.class);

  /** Returns false if the driver cannot say, so that the setting could not be restored. */
  boolean noteOriginal(ConnectionSetting setting, Connection real) {
    try {
      if (!original.containsKey(setting)) {
        original.put(setting, setting.get(PoolAdapter.driversOwn(real)));
      }
      return true;
    } catch (SQLException | RuntimeException | AbstractMethodError e) {
      return false;
    }
  }

  void put(ConnectionSetting setting, Object value) {
    set.put(setting, value);
  }

  @Nullable Object get(ConnectionSetting setting) {
    return set.getOrDefault(setting, found.get(setting));
  }

  /** Reads those that the application has not set, and that the driver has. */
  void readAll(Connection real) throws SQLException {
    real.getAutoCommit(); // Throws if the pool would refuse the statement too.
    for (ConnectionSetting setting : ConnectionSetting.values()) {
      if (get(setting) == null
          && setting != ConnectionSetting.QUERY_TIMEOUT
          && noteOriginal(setting, real)) {
        found.put(setting, requireNonNull(original.get(setting)));
      }
    }
  }

  @Override
  public void removeFrom(Connection real) throws SQLException {
    for (Map.Entry<ConnectionSetting, Object> before : original.entrySet()) {
      Object now = get(before.getKey());
      if (now != null && !now.equals(before.getValue())) {
        before.getKey().set(real, before.getValue());
      }
    }
  }

  @Override
  public void applyTo(Connection real) throws SQLException {
    original.clear();
    for (ConnectionSetting setting : ConnectionSetting.values()) {
      Object wanted = get(setting);
      if (wanted != null) {
        Object before = setting.get(PoolAdapter.driversOwn(real));
        original.put(setting, before);
        if (set.containsKey(setting) || !wanted.equals(before)) {
          setting.set(real, wanted);
        }
      }
    }
  }
}
