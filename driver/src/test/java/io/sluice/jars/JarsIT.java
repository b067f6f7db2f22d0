package io.sluice.jars;

import static io.sluice.jars.Java.ALL;
import static io.sluice.jars.Java.MAIN;
import static io.sluice.jars.Java.home;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.jars.Java.Outcome;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.Logger;

/** The jars as they are shipped, each in a fresh JVM. */
class JarsIT {
  private static final String APPLICATION = Application.class.getName();
  private static final List<String> QUEUED = List.of("FULL", "pg_default", "1 42");
  private static final String REPORTS =
      """
      queue.reports.active_statements = 1
      queue.reports.max_queued = 1
      rule.orders.table = orders
      rule.orders.queue = reports
      role.analyst.queue = reports
      """;

  @TempDir Path folder;

  @Test
  void theMainJarNeedsOnlySlf4jAndJavaSql() throws Exception {
    Outcome run =
        java(
            "--limit-modules=java.sql,java.naming",
            "-Dsluice.config=" + settings(REPORTS),
            "-cp",
            classPath(MAIN, home(Logger.class)),
            APPLICATION,
            "queued");
    assertThat(run.out().lines()).as(run.err()).isEqualTo(QUEUED);
    assertThat(run.err().lines()).allMatch(line -> line.startsWith("SLF4J"));
  }

  @Test
  void theAllJarNeedsNothingAndPrintsItsWarningsAlone() throws Exception {
    Outcome run =
        java("-Dsluice.config=" + settings(REPORTS), "-cp", classPath(ALL), APPLICATION, "queued");
    assertThat(run.out().lines()).as(run.err()).isEqualTo(QUEUED);
    assertThat(run.err().lines()).hasSize(2);
    assertThat(run.err()).contains("Queue \"reports\" refused statements (full=1)");
  }

  @Test
  void aPlainQueryIsSilentAndLoadsNoFlightRecorderOrParser() throws Exception {
    Path loaded = folder.resolve("loaded");
    Outcome run =
        java("-Xlog:class+load:file=" + loaded, "-cp", classPath(ALL), APPLICATION, "plain");
    assertThat(run).isEqualTo(new Outcome(0, "7" + System.lineSeparator(), ""));
    assertThat(Files.readAllLines(loaded))
        .anyMatch(line -> line.contains("io.sluice.internal.monitor.Monitor"))
        .noneMatch(line -> line.contains("jdk.jfr.") || line.contains("shaded.jsqlparser"));
  }

  @Test
  void aWaitDoesNotStartTheFlightRecorder() throws Exception {
    Path loaded = folder.resolve("loaded");
    java(
        "-Xlog:class+load:file=" + loaded,
        "-Dsluice.config=" + settings(REPORTS),
        "-cp",
        classPath(ALL),
        APPLICATION,
        "queued");
    assertThat(Files.readAllLines(loaded))
        .anyMatch(line -> line.contains("io.sluice.internal.monitor.JfrEvents "))
        .noneMatch(
            line -> line.contains("jdk.jfr.Event ") || line.contains("jdk.jfr.internal.JVM"));
  }

  @Test
  void aStoppedApplicationLeavesItsClassLoaderFree() throws Exception {
    Outcome run = java("-cp", classPath(), APPLICATION, "redeploy", ALL);
    assertThat(run.out().lines()).as(run.err()).containsExactly("collected");
  }

  @Test
  void everyClassIsUnderSluicesOwnPackage() throws Exception {
    for (String jar : List.of(MAIN, ALL)) {
      assertThat(entries(jar))
          .contains("META-INF/NOTICE", "META-INF/LICENSE")
          .filteredOn(name -> name.endsWith(".class") && !name.equals("module-info.class"))
          .allMatch(name -> name.startsWith("io/sluice/"))
          .noneMatch(
              name ->
                  name.contains("bytebuddy") || name.matches(".*(Delegation|Metadata)Generator.*"));
    }
    assertThat(entries(ALL)).contains("META-INF/LICENSE.txt");
    assertThat(entries(MAIN)).noneMatch(name -> name.matches(".*(cli/|slf4j).*"));
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void anotherUserCanReadTheMainJar() throws Exception {
    assertThat(Files.getPosixFilePermissions(Path.of(MAIN)))
        .contains(PosixFilePermission.GROUP_READ, PosixFilePermission.OTHERS_READ);
  }

  @Test
  void checkPassesAGoodFileWithItsWarnings() throws Exception {
    Outcome run = java("-jar", ALL, "check", settings(REPORTS + "large_query_threshold = 1s"));
    assertThat(run.code()).isZero();
    assertThat(run.out()).contains("is valid (queues: 2, roles: 1, rules: 1)");
    assertThat(run.err().lines()).singleElement().asString().startsWith("warning: ");
  }

  @Test
  void checkListsEveryProblem() throws Exception {
    List<String> lines = IntStream.range(0, 150).mapToObj(i -> "unknown" + i + " = 1").toList();
    Outcome run = java("-jar", ALL, "check", settings(String.join("\n", lines)));
    assertThat(run.code()).isEqualTo(1);
    assertThat(run.out()).isEmpty();
    assertThat(run.err().lines()).hasSize(150).allMatch(line -> line.contains("unknown key"));

    Outcome unable = java("-jar", ALL, "check", settings("dialect=generic\nqueue.q.max_cost=1"));
    assertThat(unable.code()).isEqualTo(1);
    assertThat(unable.err()).contains("queue.q.max_cost");

    Outcome never = java("-jar", ALL, "check", settings("rule.r.sql_like=%= 1%\nrule.r.reject=no"));
    assertThat(never.code()).isEqualTo(1);
    assertThat(never.err()).contains("rule.r.sql_like: seems to look for a literal");

    Outcome missing = java("-jar", ALL, "check", folder.resolve("missing").toString());
    assertThat(missing.code()).isEqualTo(1);
    assertThat(missing.err()).contains("there is no such file");
  }

  @Test
  void explainTellsWhereAndWhy() throws Exception {
    String file = settings(REPORTS);
    Outcome run =
        java("-jar", ALL, "explain", file, "/*+ query_priority=LOW */ select * from orders");
    assertThat(run.code()).isZero();
    assertThat(run.err()).isEmpty();
    assertThat(run.out())
        .containsPattern("queue: +reports")
        .containsPattern("priority: +15")
        .contains("rule orders", "the hint");
    assertThat(java("-jar", ALL, "explain", "--user=Analyst", file, "select * from t").out())
        .contains("queue from the role");
  }

  @Test
  void badArgumentsExitWithTwoAndTheUsage() throws Exception {
    for (Outcome run :
        List.of(
            java("-jar", ALL),
            java("-jar", ALL, "explain", "--dialect=db3", settings(REPORTS), "select 1"))) {
      assertThat(run.code()).isEqualTo(2);
      assertThat(run.err()).contains("Usage: sluice").doesNotContain("Exception");
    }
    assertThat(java("-jar", ALL, "--version").out()).containsPattern("^Sluice \\d");
  }

  private String settings(String text) throws Exception {
    return Files.writeString(folder.resolve("sluice.properties"), text).toString();
  }

  private static List<String> entries(String jar) throws Exception {
    try (ZipFile zip = new ZipFile(jar)) {
      return zip.stream().map(ZipEntry::getName).toList();
    }
  }

  /** The jars, H2 and the application. */
  private static String classPath(String... jars) throws Exception {
    List<String> all = new ArrayList<>(List.of(jars));
    all.add(home(Class.forName("org.h2.Driver")));
    all.add(home(Application.class));
    return String.join(File.pathSeparator, all);
  }

  private Outcome java(String... arguments) throws Exception {
    return Java.run(folder, arguments);
  }
}
