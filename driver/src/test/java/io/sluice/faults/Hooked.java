package io.sluice.faults;

import com.zaxxer.hikari.HikariDataSource;
import io.sluice.SluiceDataSource;
import io.sluice.testing.Rig;
import io.sluice.testing.Way;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.function.Executable;

/**
 * Sluice on the real driver, with a place between the two where a test can delay or fail a call.
 */
final class Hooked implements AutoCloseable {
  private final Map<String, Executable> hooks = new ConcurrentHashMap<>();
  private final Way way;
  private final SluiceDataSource sluice;

  Hooked(Rig rig, Way way) {
    this.way = way;
    DataSource driver =
        proxy(
            DataSource.class,
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "getConnection" -> hook(Connection.class, rig.database.connect());
                  case "getLoginTimeout" -> 0;
                  default -> null;
                });
    HikariDataSource pool = new HikariDataSource();
    pool.setDataSource(driver);
    pool.setMaximumPoolSize(2);
    pool.setMinimumIdle(0);
    sluice = SluiceDataSource.wrap(way == Way.URL ? driver : pool, rig.settings);
  }

  /** Runs something once, on the way into the driver's next method of that name. */
  void before(String method, Executable hook) {
    hooks.put(method, hook);
  }

  /** Runs something once, on the way out of it. */
  void after(String method, Executable hook) {
    hooks.put("after " + method, hook);
  }

  /** A connection with a login of its own is a direct one, as those from a URL are. */
  Connection connect() throws SQLException {
    return way == Way.URL ? sluice.getConnection("user", "password") : sluice.getConnection();
  }

  @Override
  public void close() throws SQLException {
    sluice.close();
  }

  private <T> T hook(Class<T> type, Object real) {
    return proxy(
        type,
        (proxy, method, arguments) -> {
          fire(method.getName());
          Object result;
          try {
            result = method.invoke(real, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
          fire("after " + method.getName());
          Class<?> returned = method.getReturnType();
          boolean hooked =
              Stream.of(Statement.class, ResultSet.class)
                  .anyMatch(c -> c.isAssignableFrom(returned));
          return hooked && result != null ? hook(returned, result) : result;
        });
  }

  private void fire(String name) throws Throwable {
    Executable hook = hooks.remove(name);
    if (hook != null) {
      hook.execute();
    }
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(Hooked.class.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
