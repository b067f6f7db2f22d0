package io.sluice.jars;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.sluice.SluiceDataSource;
import io.sluice.SluiceDriver;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import javax.sql.DataSource;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.Handle;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.utility.OpenedClassReader;
import net.sf.jsqlparser.parser.CCJSqlParser;
import org.HdrHistogram.Histogram;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;
import org.slf4j.simple.SimpleLogger;

/** Sluice in a class loader of its own, as in an application server or a SQL tool. */
class ClassLoaderTest {
  /** What a container does when it undeploys. It must run inside the application's loader. */
  public static final class Deregister implements Callable<Object> {
    @Override
    public Object call() throws SQLException {
      for (Driver driver : Collections.list(DriverManager.getDrivers())) {
        DriverManager.deregisterDriver(driver);
      }
      return null;
    }
  }

  private static URLClassLoader application() {
    URL[] jars =
        Stream.of(
                SluiceDriver.class,
                Deregister.class,
                Caffeine.class,
                Histogram.class,
                CCJSqlParser.class,
                Logger.class,
                SimpleLogger.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
            .toArray(URL[]::new);
    return new URLClassLoader(jars, ClassLoader.getPlatformClassLoader());
  }

  @Test
  void theRealDriverMayLiveInAnotherLoaderAndARedeployLeavesNothingBehind() throws Exception {
    try (Rig rig =
        new Rig(
            Server.H2,
            Way.URL,
            "superusers=sluice",
            "database.cpus=2",
            "queue.q.max_cost=1e9",
            "queue.q.statement_timeout=1m",
            "rule.r.table=t",
            "rule.r.queue=q")) {
      rig.database.execute("create table t as select 42 as x");
      // H2 makes a thread as it first closes a database, and that keeps its caller's class loader.
      DriverManager.getConnection("jdbc:h2:mem:").close();
      WeakReference<ClassLoader> loader = deployAndUndeploy(rig);
      Task.until(
          "the class loader was collected",
          () -> {
            System.gc();
            return loader.refersTo(null);
          });
    }
  }

  /** Java 17 keeps the last class whose generated record method it has linked: JDK-8078641. */
  @Test
  void noRecordLinksItsMethodsAtRunTime() throws Exception {
    try (Stream<Path> files = Files.walk(Path.of("target", "classes"))) {
      for (Path file : files.filter(each -> each.toString().endsWith(".class")).toList()) {
        ClassVisitor links =
            new ClassVisitor(OpenedClassReader.ASM_API) {
              @Override
              public MethodVisitor visitMethod(
                  int access, String name, String type, String signature, String[] thrown) {
                return new MethodVisitor(api) {
                  @Override
                  public void visitInvokeDynamicInsn(
                      String called, String as, Handle bootstrap, Object... arguments) {
                    assertThat(bootstrap.getOwner()).as("%s", file).doesNotEndWith("ObjectMethods");
                  }
                };
              }
            };
        OpenedClassReader.of(Files.readAllBytes(file)).accept(links, 0);
      }
    }
  }

  private static WeakReference<ClassLoader> deployAndUndeploy(Rig rig) throws Exception {
    String query = "/*+ query_priority=9 */ select x from t";
    try (URLClassLoader loader = application()) {
      Driver driver =
          loader
              .loadClass(SluiceDriver.class.getName())
              .asSubclass(Driver.class)
              .getConstructor()
              .newInstance();
      assertThat(driver).isNotInstanceOf(SluiceDriver.class);
      try (Connection connection = driver.connect(rig.database.sluiceUrl(rig.settings), null)) {
        assertThat(Rig.query(connection, query)).isEqualTo("42");
        Rig.query(connection, "ALTER ROLE ann RESOURCE QUEUE q");
        assertThat(Rig.query(connection, "SHOW RESOURCE QUEUES")).isEqualTo("pg_default");
      }
      JdbcDataSource plain = new JdbcDataSource();
      plain.setURL("jdbc:h2:mem:;INIT=create table t as select 42 as x");
      DataSource wrapped =
          (DataSource)
              loader
                  .loadClass(SluiceDataSource.class.getName())
                  .getMethod("wrap", DataSource.class)
                  .invoke(null, plain);
      try (Connection connection = wrapped.getConnection()) {
        assertThat(Rig.query(connection, query)).isEqualTo("42");
      }
      ((Callable<?>) loader.loadClass(Deregister.class.getName()).getConstructor().newInstance())
          .call();
      // Closing the loader must wait: the timer may load classes on its way out.
      Task.until(
          "Sluice's threads ended",
          () ->
              Thread.getAllStackTraces().keySet().stream()
                  .noneMatch(thread -> thread.getContextClassLoader() == loader));
      return new WeakReference<>(loader);
    }
  }
}
