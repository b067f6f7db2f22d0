package io.sluice.internal.jdbc;

import io.sluice.internal.engine.PooledLink;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * What a lazy connection has been told, or has said, about its state. Each one it borrows gets it.
 */
final class DeferredState implements PooledLink.Setup {
  /**
   * @param set false if the value is the pool's usual one, and was only reported. A pool that does
   *     not reset its connections may lend one with another.
   */
  record Value(@Nullable Object value, boolean set) {}

  record NetworkTimeout(Executor executor, int millis) {}

  private @Nullable Map<ConnectionProperty, Value> properties;
  private @Nullable Map<String, @Nullable String> clientInfo;
  @Nullable NetworkTimeout networkTimeout;

  @Nullable Value get(ConnectionProperty property) {
    return properties == null ? null : properties.get(property);
  }

  void put(ConnectionProperty property, Value value) {
    if (properties == null) {
      properties = new EnumMap<>(ConnectionProperty.class);
    }
    properties.put(property, value);
  }

  /**
   * Gives a connection that goes back early the pool's usual state. An application would restore it
   * before {@code close}, and few pools do it themselves.
   */
  void undoOn(Connection borrowed, PoolFacts usual) throws SQLException {
    if (properties != null) {
      for (Map.Entry<ConnectionProperty, Value> entry : properties.entrySet()) {
        Optional<Object> value = usual.get(entry.getKey());
        if (entry.getValue().set
            && value != null
            && value.isPresent()
            && !value.get().equals(entry.getValue().value)) {
          entry.getKey().set(borrowed, value.get());
        }
      }
    }
    Optional<Object> timeout = usual.get(PoolFacts.NETWORK_TIMEOUT);
    if (networkTimeout != null && timeout != null) {
      borrowed.setNetworkTimeout(networkTimeout.executor, (Integer) timeout.orElseThrow());
    }
  }

  Map<String, @Nullable String> clientInfo() {
    if (clientInfo == null) {
      clientInfo = new LinkedHashMap<>();
    }
    return clientInfo;
  }

  @Override
  public @Nullable String catalog() {
    return name(ConnectionProperty.CATALOG);
  }

  @Override
  public @Nullable String schema() {
    return name(ConnectionProperty.SCHEMA);
  }

  private @Nullable String name(ConnectionProperty property) {
    Value known = get(property);
    return known != null && known.set ? (String) known.value : null;
  }

  @Override
  public void applyTo(Connection borrowed, boolean briefly) throws SQLException {
    if (properties != null) {
      for (Map.Entry<ConnectionProperty, Value> entry : properties.entrySet()) {
        ConnectionProperty property = entry.getKey();
        Value wanted = entry.getValue();
        boolean names =
            property == ConnectionProperty.CATALOG || property == ConnectionProperty.SCHEMA;
        if ((names || !briefly)
            && (wanted.set || !Objects.equals(property.get(borrowed), wanted.value))) {
          property.set(borrowed, wanted.value);
        }
      }
    }
    if (networkTimeout != null && !briefly) {
      borrowed.setNetworkTimeout(networkTimeout.executor, networkTimeout.millis);
    }
    if (clientInfo != null && !briefly) {
      for (Map.Entry<String, @Nullable String> entry : clientInfo.entrySet()) {
        borrowed.setClientInfo(entry.getKey(), entry.getValue());
      }
    }
  }
}
