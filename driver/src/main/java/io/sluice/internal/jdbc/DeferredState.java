package io.sluice.internal.jdbc;

import io.sluice.internal.engine.PooledLink;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.EnumMap;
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
  private record Value(@Nullable Object value, boolean set) {}

  record NetworkTimeout(Executor executor, int millis) {}

  private final PoolFacts facts;
  private @Nullable Map<ConnectionProperty, Value> properties;
  private @Nullable DeferredClientInfo clientInfo;
  @Nullable NetworkTimeout networkTimeout;

  /**
   * Whether the schema was set outside auto-commit, with no commit since. On PostgreSQL that begins
   * a transaction, whose rollback undoes it.
   */
  boolean schemaUncommitted;

  /** Still set if the driver refused the property's value. */
  private @Nullable ConnectionProperty applying;

  DeferredState(PoolFacts facts) {
    this.facts = facts;
  }

  /** What the property's getter answers, as in {@link PoolFacts#get}. */
  @SuppressWarnings("NullableOptional")
  @Nullable Optional<Object> report(ConnectionProperty property) {
    Value known = get(property);
    if (known == null) {
      Optional<Object> usual = facts.get(property);
      if (usual != null) {
        put(property, new Value(usual.orElse(null), false));
      }
      return usual;
    }
    Optional<Object> value = Optional.ofNullable(known.value);
    return property.mayBeIgnored() && !value.equals(facts.get(property))
        ? facts.get(Arrays.asList(property, known.value))
        : value;
  }

  /** Notes for the whole pool whether the driver took the value that was set, or ignored it. */
  @Nullable Object learn(ConnectionProperty property, @Nullable Object answer) {
    Value known = get(property);
    if (known != null
        && (Objects.equals(answer, known.value)
            || Optional.ofNullable(answer).equals(facts.get(property)))) {
      facts.put(Arrays.asList(property, known.value), answer);
    }
    return answer;
  }

  /** {@code applied} is whether a real connection has been given the value. */
  void set(ConnectionProperty property, @Nullable Object value, boolean applied) {
    put(property, new Value(value, true));
    if (!applied && (schemaUncommitted || property == ConnectionProperty.SCHEMA)) {
      schemaUncommitted = !isAutoCommit();
    }
  }

  /** Whether setting a property out of its turn could change what it does. */
  boolean dependsOnOrder(ConnectionProperty property, boolean hasStatements) {
    // A statement keeps the schema, the catalog and the holdability under which it was made.
    return switch (property) {
      case AUTO_COMMIT -> false;
      case ISOLATION, READ_ONLY -> schemaUncommitted;
      case CATALOG, HOLDABILITY -> hasStatements;
      case SCHEMA -> hasStatements || (schema() != null && !schemaUncommitted && !isAutoCommit());
    };
  }

  private boolean isAutoCommit() {
    return !Optional.of(false).equals(report(ConnectionProperty.AUTO_COMMIT));
  }

  /**
   * Called when the application replaces a value. Until then one that was refused fails each
   * borrowing, since statements must not run in another schema than the application believes.
   */
  void forgetIfRefused(ConnectionProperty property) {
    if (applying == property && properties != null) {
      properties.remove(property);
      schemaUncommitted &= property != ConnectionProperty.SCHEMA;
      applying = null;
    }
  }

  private @Nullable Value get(ConnectionProperty property) {
    return properties == null ? null : properties.get(property);
  }

  private void put(ConnectionProperty property, Value value) {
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

  DeferredClientInfo clientInfo() {
    if (clientInfo == null) {
      clientInfo = new DeferredClientInfo(facts);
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
  public void applyTo(Connection borrowed) throws SQLException {
    if (properties != null) {
      for (Map.Entry<ConnectionProperty, Value> entry : properties.entrySet()) {
        if (entry.getKey() != ConnectionProperty.SCHEMA || !schemaUncommitted) {
          applying = entry.getKey();
          apply(entry.getKey(), entry.getValue(), borrowed);
        }
      }
      if (schemaUncommitted) {
        applying = ConnectionProperty.SCHEMA;
        borrowed.setSchema(schema());
        schemaUncommitted = false;
      }
      applying = null;
    }
    if (networkTimeout != null) {
      borrowed.setNetworkTimeout(networkTimeout.executor, networkTimeout.millis);
    }
    if (clientInfo != null) {
      clientInfo.applyTo(borrowed);
    }
  }

  private static void apply(ConnectionProperty property, Value wanted, Connection borrowed)
      throws SQLException {
    if (wanted.set || !Objects.equals(property.get(borrowed), wanted.value)) {
      property.set(borrowed, wanted.value);
      if (property == ConnectionProperty.SCHEMA && !borrowed.getAutoCommit()) {
        borrowed.commit(); // Or the application's first rollback would undo it.
      }
    }
  }
}
