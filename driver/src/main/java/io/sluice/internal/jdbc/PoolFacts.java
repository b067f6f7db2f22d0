package io.sluice.internal.jdbc;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What is the same for each connection of a pool, learnt from its first, so that lazy connections
 * can answer without borrowing. A question that the driver refused has no fact, and goes to it.
 */
final class PoolFacts {
  static final String NETWORK_TIMEOUT = "getNetworkTimeout";

  /** Some keys hold the application's values, such as a schema for each tenant. */
  private static final int MOST_FACTS = 10_000;

  private static final List<String> STATEMENT_GETTERS =
      List.of(
          "getMaxRows", "getQueryTimeout", "getFetchSize", "getMaxFieldSize", "getFetchDirection");

  /** The metadata that frameworks ask before a statement. The rest is learnt when it is asked. */
  private static final List<String> USUAL_METADATA =
      List.of(
          "supports",
          "stores",
          "getDatabase",
          "getDriver",
          "getJDBC",
          "getURL",
          "getUserName",
          "getIdentifier");

  /** The names of client info that the driver has been seen to accept. */
  final Set<String> clientInfoNames = ConcurrentHashMap.newKeySet();

  private final Map<Object, Optional<Object>> facts = new ConcurrentHashMap<>();

  private interface Probe {
    @Nullable Object ask() throws SQLException, ReflectiveOperationException;
  }

  PoolFacts(Connection real) throws SQLException {
    for (ConnectionProperty property : ConnectionProperty.values()) {
      learn(property, () -> property.get(real));
    }
    learn(NETWORK_TIMEOUT, real::getNetworkTimeout);
    try (Statement statement = real.createStatement()) {
      for (String getter : STATEMENT_GETTERS) {
        learn(getter, () -> Statement.class.getMethod(getter).invoke(statement));
      }
    }
    DatabaseMetaData metaData = real.getMetaData();
    for (Method method : DatabaseMetaData.class.getMethods()) {
      for (String prefix : USUAL_METADATA) {
        if (method.getParameterCount() == 0 && method.getName().startsWith(prefix)) {
          learn(key(method, RecordedCall.NO_ARGUMENTS), () -> method.invoke(metaData));
        }
      }
    }
  }

  static Object key(Method metaDataMethod, Object[] arguments) {
    return arguments.length == 0
        ? metaDataMethod
        : List.of(metaDataMethod, Arrays.asList(arguments));
  }

  /** Null if there is no such fact; empty if the answer is null. */
  @SuppressWarnings("NullableOptional")
  @Nullable Optional<Object> get(Object key) {
    return facts.get(key);
  }

  void put(Object key, @Nullable Object value) {
    if (facts.size() < MOST_FACTS) {
      facts.put(key, Optional.ofNullable(value));
    }
  }

  private void learn(Object key, Probe probe) {
    try {
      put(key, probe.ask());
    } catch (SQLException
        | ReflectiveOperationException
        | RuntimeException
        | AbstractMethodError e) {
      facts.remove(key);
    }
  }
}
