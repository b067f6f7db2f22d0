package io.sluice.jars;

import io.sluice.Sluice;
import io.sluice.api.Refusal;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import javax.management.ObjectName;

/** What {@link JarsIT} runs in a JVM of its own, with H2 and one of the jars. */
public final class Application {
  private static final CountDownLatch GATE = new CountDownLatch(1);

  private Application() {}

  /** The argument is "plain", "queued" or "redeploy" followed by a jar. */
  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "plain" -> System.out.println(query("select x from system_range(7, 7)"));
      case "queued" -> queued();
      default -> redeploy(args);
    }
  }

  /** A SQL function. */
  public static int gate() throws InterruptedException {
    GATE.await();
    return 1;
  }

  private static void queued() throws Exception {
    query("create table orders as select 42 as x");
    query("create alias gate for '" + Application.class.getName() + ".gate'");
    FutureTask<String> first = start("select gate() from orders");
    until(() -> Sluice.statistics().get(0).queue("reports").orElseThrow().running() == 1);
    FutureTask<String> second = start("/*+ query_priority=HIGH */ select x from orders");
    until(() -> Sluice.statistics().get(0).queue("reports").orElseThrow().waiting() == 1);
    try {
      query("select x from orders");
    } catch (SQLException e) {
      System.out.println(Refusal.find(e).orElseThrow().reason());
    }
    // Only the parser can tell that this names no such table.
    System.out.println(query("EXPLAIN QUEUE select x as orders from customers"));
    GATE.countDown();
    System.out.println(first.get() + " " + second.get());
    // By then Sluice has done all that it does in the background.
    until(Application::sluiceIsGone);
  }

  private static void redeploy(String[] args) throws Exception {
    // H2 keeps an exception, and so the classes on the stack, from its first use.
    DriverManager.getConnection("jdbc:h2:mem:").close();
    Class.forName("org.h2.message.DbException");
    WeakReference<ClassLoader> loader = deploy(args);
    until(
        () -> {
          System.gc();
          return loader.get() == null;
        });
    System.out.println("collected");
  }

  private static WeakReference<ClassLoader> deploy(String[] args) throws Exception {
    URL[] path = {
      Path.of(args[1]).toUri().toURL(),
      Application.class.getProtectionDomain().getCodeSource().getLocation()
    };
    try (URLClassLoader loader = new URLClassLoader(path, new WithoutSluice())) {
      Class<?> deployed = loader.loadClass(Deployed.class.getName());
      ((Callable<?>) deployed.getConstructor().newInstance()).call();
      return new WeakReference<>(loader);
    }
  }

  /** A server's class loader, which has the database's driver. */
  private static final class WithoutSluice extends ClassLoader {
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (name.startsWith("io.sluice.")) {
        throw new ClassNotFoundException(name);
      }
      return super.loadClass(name, resolve);
    }
  }

  /** A web application's life. */
  public static final class Deployed implements Callable<Boolean> {
    @Override
    public Boolean call() throws Exception {
      Class.forName("io.sluice.SluiceDriver");
      var server = ManagementFactory.getPlatformMBeanServer();
      var beans = new ObjectName("io.sluice:*");
      try (Connection connection = DriverManager.getConnection("jdbc:sluice:h2:mem:");
          Statement statement = connection.createStatement()) {
        statement.execute("select x from system_range(1, 1)");
        until(() -> !server.queryNames(beans, null).isEmpty());
      }
      // Servers do this for an application that stops.
      for (Driver driver : Collections.list(DriverManager.getDrivers())) {
        if (driver.getClass().getClassLoader() == getClass().getClassLoader()) {
          DriverManager.deregisterDriver(driver);
        }
      }
      until(Application::sluiceIsGone);
      return true;
    }
  }

  private static boolean sluiceIsGone() {
    return Thread.getAllStackTraces().keySet().stream()
        .noneMatch(thread -> thread.getName().startsWith("sluice-"));
  }

  private static void until(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      LockSupport.parkNanos(20_000_000);
    }
  }

  private static FutureTask<String> start(String sql) {
    FutureTask<String> task = new FutureTask<>(() -> query(sql));
    new Thread(task).start();
    return task;
  }

  private static String query(String sql) throws SQLException {
    try (Connection connection =
            DriverManager.getConnection("jdbc:sluice:h2:mem:shop;DB_CLOSE_DELAY=-1");
        Statement statement = connection.createStatement()) {
      if (!statement.execute(sql)) {
        return "";
      }
      ResultSet rows = statement.getResultSet();
      return rows.next() ? rows.getString(1) : "";
    }
  }
}
