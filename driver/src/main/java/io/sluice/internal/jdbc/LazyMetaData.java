package io.sluice.internal.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Wrapper;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A lazy connection's metadata: constants come from the pool's facts, and only rows borrow. */
final class LazyMetaData implements InvocationHandler {
  private final LazyConnection connection;
  private final PoolFacts facts;

  LazyMetaData(LazyConnection connection, PoolFacts facts) {
    this.connection = connection;
    this.facts = facts;
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given)
      throws SQLException {
    Object[] arguments = given == null ? RecordedCall.NO_ARGUMENTS : given;
    if (method.getName().equals("getConnection")) {
      return connection;
    }
    if (method.getReturnType() == ResultSet.class
        || method.getDeclaringClass() == Wrapper.class
        || method.getName().equals("isReadOnly")) {
      return RecordedCall.invoke(connection.delegate().getMetaData(), method, arguments);
    }
    Object key = PoolFacts.key(method, arguments);
    Optional<Object> known = facts.get(key);
    if (known != null) {
      return known.orElse(null);
    }
    Object value =
        connection
            .peek(
                real ->
                    Optional.ofNullable(RecordedCall.invoke(real.getMetaData(), method, arguments)))
            .orElse(null);
    facts.put(key, value);
    return value;
  }
}
