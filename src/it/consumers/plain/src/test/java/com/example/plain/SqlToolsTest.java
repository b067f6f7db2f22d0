package com.example.plain;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.ResultSet;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class SqlToolsTest {
  private static final Page PAGE = new Page("sql-tools.md");
  private static final String DRIVER = "io.sluice.SluiceDriver";
  private static final String QUERY = "EXPLAIN QUEUE select x from system_range(1, 9) group by x";

  private final ByteArrayOutputStream output = new ByteArrayOutputStream();

  @TempDir Path folder;
  private String url;

  @BeforeEach
  void writeSettings() throws Exception {
    Path settings =
        Files.writeString(folder.resolve("sluice.properties"), PAGE.blocks("properties").get(0));
    url = "jdbc:sluice:h2:mem:;sluice.config=" + settings;
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void theManualsCommandsShowTheQueues() throws Exception {
    Files.copy(Jars.sluice("-all.jar"), folder.resolve("sluice-all.jar"));
    Files.copy(Jars.of("h2"), folder.resolve("h2.jar"));
    Files.copy(Jars.of("sqlline"), folder.resolve("sqlline.jar"));
    assertThat(PAGE.blocks("sh"))
        .hasSize(2)
        .allSatisfy(
            command ->
                assertThat(Jars.run(folder, "sh", "-c", command))
                    .contains("pg_default", "reports")
                    .doesNotContain("SLF4J"));
  }

  @Test
  void h2sShellWorksInALoaderOfItsOwn() throws Exception {
    try (URLClassLoader loader = loader(Jars.sluice("-all.jar"), Jars.of("h2"))) {
      Object shell = instance(loader, "org.h2.tools.Shell");
      shell
          .getClass()
          .getMethod("setOut", PrintStream.class)
          .invoke(shell, new PrintStream(output, true, UTF_8));
      String[] arguments = {
        "-driver", DRIVER, "-url", url, "-user", "sa", "-password", "", "-sql", QUERY
      };
      inContextOf(
          loader,
          () ->
              shell
                  .getClass()
                  .getMethod("runTool", String[].class)
                  .invoke(shell, (Object) arguments));
    }
    assertThat(output.toString(UTF_8)).contains("reports");
  }

  @Test
  void sqllineWorksInALoaderOfItsOwn() throws Exception {
    try (URLClassLoader loader =
        loader(Jars.sluice("-all.jar"), Jars.of("h2"), Jars.of("sqlline"))) {
      inContextOf(
          loader,
          () -> {
            Object sqlline = instance(loader, "sqlline.SqlLine");
            Class<?> type = sqlline.getClass();
            type.getMethod("setOutputStream", OutputStream.class).invoke(sqlline, output);
            String[] arguments = {
              "-d", DRIVER, "-u", url, "-n", "sa", "-p", "", "--outputformat=csv", "-e", QUERY
            };
            return type.getMethod("begin", String[].class, InputStream.class, boolean.class)
                .invoke(sqlline, arguments, InputStream.nullInputStream(), false);
          });
    }
    assertThat(output.toString(UTF_8)).contains("'reports'");
  }

  /**
   * As a graphical tool does it: no DriverManager, no context class loader, blanks for the rest.
   */
  @Test
  void aDriverThatAToolMadeItselfListsItsPropertiesAndConnects() throws Exception {
    try (URLClassLoader loader = loader(Jars.sluice("-all.jar"), Jars.of("h2"))) {
      Driver driver = (Driver) instance(loader, DRIVER);
      Properties form = new Properties();
      for (var property : driver.getPropertyInfo(url, form)) {
        form.setProperty(property.name, "");
      }
      assertThat(form).containsKeys("sluice.config", "sluice.queue", "sluice.query_priority");
      try (Connection connection = driver.connect(url, form);
          ResultSet rows = connection.createStatement().executeQuery(QUERY)) {
        assertThat(rows.next()).isTrue();
        assertThat(rows.getString("queue")).isEqualTo("reports");
        assertThat(connection.unwrap(loader.loadClass("org.h2.jdbc.JdbcConnection"))).isNotNull();
      }
    }
  }

  private static void inContextOf(ClassLoader loader, Callable<?> tool) throws Exception {
    var task = new FutureTask<>(tool);
    Thread thread = new Thread(task);
    thread.setContextClassLoader(loader);
    thread.start();
    task.get();
  }

  private static Object instance(ClassLoader loader, String name) throws Exception {
    return loader.loadClass(name).getConstructor().newInstance();
  }

  private static URLClassLoader loader(Path... jars) throws Exception {
    URL[] urls = new URL[jars.length];
    for (int i = 0; i < jars.length; i++) {
      urls[i] = jars[i].toUri().toURL();
    }
    return new URLClassLoader(urls, ClassLoader.getPlatformClassLoader());
  }
}
