package io.sluice.bench;

import io.sluice.SluiceDriver;
import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.openjdk.jmh.util.ListStatistics;
import org.opentest4j.TestAbortedException;
import org.slf4j.Logger;
import org.slf4j.simple.SimpleLogger;

/** The first connection and query in a new JVM, with and without Sluice on the class path. */
final class StartUp {
  private static final String ROW = "%-27s %20s %20s  %s%n";

  private StartUp() {}

  static void run(Effort effort) throws Exception {
    System.out.printf("%n" + ROW, "startup: database", "raw ms", "Sluice ms", "target");
    compare("H2", "jdbc:h2:mem:", effort);
    try (TestDatabase database = Server.POSTGRESQL.newDatabase()) {
      compare("PostgreSQL", database.url(), effort);
    } catch (TestAbortedException e) {
      System.out.println(e.getMessage());
    }
  }

  private static void compare(String name, String url, Effort effort) throws Exception {
    // DriverManager loads every driver that it can see, so each JVM sees only what it needs.
    String rawPath = classPath(FirstQuery.class, DriverManager.getDriver(url).getClass());
    String sluicePath =
        rawPath
            + File.pathSeparator
            + classPath(SluiceDriver.class, Logger.class, SimpleLogger.class);
    SettingsFile settings =
        SettingsFile.of(
            """
            queue.reports.active_statements = 2
            rule.reports.sql_like = %group by%
            rule.reports.queue = reports
            """);
    Jvm rawJvm = new Jvm(List.of(), rawPath, FirstQuery.class, List.of(url));
    Jvm sluiceJvm =
        new Jvm(
            List.of("-Dsluice.config=" + settings.path()),
            sluicePath,
            FirstQuery.class,
            List.of(SettingsFile.sluiceUrl(url)));

    sluiceJvm.measureInto(new ListStatistics()); // Brings the jars into the file cache.
    ListStatistics raw = new ListStatistics();
    ListStatistics sluice = new ListStatistics();
    for (int i = 0; i < effort.measurements; i++) {
      rawJvm.measureInto(raw);
      sluiceJvm.measureInto(sluice);
    }
    System.out.printf(
        ROW,
        name,
        Figure.of(raw),
        Figure.of(sluice),
        String.format(
                Locale.ROOT, "%.2fx; adds ", Figure.of(sluice).median() / Figure.of(raw).median())
            + Figure.verdict(Figure.of(sluice).median() - Figure.of(raw).median(), 150, " ms"));
  }

  private static String classPath(Class<?>... types) throws URISyntaxException {
    List<String> entries = new ArrayList<>();
    for (Class<?> type : types) {
      entries.add(
          Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString());
    }
    return String.join(File.pathSeparator, entries);
  }
}
