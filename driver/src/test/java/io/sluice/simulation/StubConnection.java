package io.sluice.simulation;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A driver's connection to the simulated database, which it calls PostgreSQL. Results are buffered
 * and empty. It is not pgjdbc, so Sluice takes the answer to its questions about locks as unknown.
 */
final class StubConnection {
  private final SimulatedDatabase database;
  private final Runnable onClose;
  private final Set<Integer> lockedRows = new LinkedHashSet<>();
  private boolean autoCommit = true;
  private boolean inTransaction;
  private boolean closed;

  private StubConnection(SimulatedDatabase database, Runnable onClose) {
    this.database = database;
    this.onClose = onClose;
  }

  static Connection open(SimulatedDatabase database, Runnable onClose) {
    return stub(Connection.class, new StubConnection(database, onClose)::onConnection);
  }

  private Object onConnection(Object proxy, Method method, Object[] arguments) {
    switch (method.getName()) {
      case "prepareStatement" -> {
        return stub(PreparedStatement.class, statement((String) arguments[0]));
      }
      case "createStatement" -> {
        return stub(Statement.class, statement(null));
      }
      case "getMetaData" -> {
        return stub(DatabaseMetaData.class, StubConnection::onMetaData);
      }
      case "getAutoCommit" -> {
        return autoCommit;
      }
      case "getTransactionIsolation" -> {
        return Connection.TRANSACTION_READ_COMMITTED;
      }
      case "isClosed" -> {
        return closed;
      }
      case "setAutoCommit" -> setAutoCommit((Boolean) arguments[0]);
      case "commit", "rollback" -> endTransaction();
      case "close" -> close();
      default -> {}
    }
    return byDefault(proxy, method, arguments);
  }

  private InvocationHandler statement(String prepared) {
    List<Integer> parameters = new ArrayList<>();
    return (proxy, method, arguments) -> {
      if (method.getName().equals("setInt")) {
        int index = (Integer) arguments[0] - 1;
        while (parameters.size() <= index) {
          parameters.add(null);
        }
        parameters.set(index, (Integer) arguments[1]);
      } else if (method.getName().startsWith("execute")) {
        inTransaction = !autoCommit;
        String sql = arguments == null ? prepared : (String) arguments[0];
        database.execute(sql, parameters, lockedRows, autoCommit);
      }
      return method.getName().equals("executeQuery")
          ? stub(ResultSet.class, StubConnection::byDefault)
          : byDefault(proxy, method, arguments);
    };
  }

  private void setAutoCommit(boolean on) {
    if (on) {
      endTransaction();
    }
    autoCommit = on;
  }

  private void endTransaction() {
    if (inTransaction) {
      inTransaction = false;
      database.endTransaction(lockedRows);
    }
  }

  private void close() {
    if (!closed) {
      closed = true;
      endTransaction();
      onClose.run();
    }
  }

  private static Object onMetaData(Object proxy, Method method, Object[] arguments) {
    return switch (method.getName()) {
      case "getDatabaseProductName" -> "PostgreSQL";
      case "getDatabaseProductVersion" -> "15.4";
      default -> byDefault(proxy, method, arguments);
    };
  }

  /** Null, zero or false, but for the methods of every object and wrapper. */
  private static Object byDefault(Object proxy, Method method, Object[] arguments) {
    Class<?> type = method.getReturnType();
    return switch (method.getName()) {
      case "equals" -> proxy == arguments[0];
      case "hashCode" -> System.identityHashCode(proxy);
      case "toString" -> "a stub";
      case "isWrapperFor" -> ((Class<?>) arguments[0]).isInstance(proxy);
      case "unwrap" -> proxy;
      default ->
          type.isPrimitive() && type != void.class
              ? Array.get(Array.newInstance(type, 1), 0)
              : null;
    };
  }

  private static <T> T stub(Class<T> type, InvocationHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(
            StubConnection.class.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
