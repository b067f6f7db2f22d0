package io.sluice;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  /** Each row may use only later ones. */
  private static final List<List<String>> ROWS =
      List.of(
          List.of("io.sluice.spring"),
          List.of("io.sluice.micrometer", "io.sluice.cli"),
          List.of("io.sluice"),
          List.of("io.sluice.internal.jdbc", "io.sluice.internal.console"),
          List.of("io.sluice.internal.admin"),
          List.of("io.sluice.internal.engine"),
          List.of("io.sluice.internal.execution"),
          List.of("io.sluice.internal.cluster", "io.sluice.internal.connection"),
          List.of("io.sluice.internal.queueing"),
          List.of("io.sluice.internal.monitor"),
          List.of(
              "io.sluice.internal.errors", "io.sluice.internal.policy", "io.sluice.internal.usage"),
          List.of("io.sluice.internal.routing", "io.sluice.internal.pool"),
          List.of("io.sluice.internal.autopilot"),
          List.of(
              "io.sluice.internal.dialect",
              "io.sluice.internal.admission",
              "io.sluice.internal.latency"),
          List.of("io.sluice.internal.config"),
          List.of("io.sluice.internal.sql"),
          List.of("io.sluice.api"),
          List.of("io.sluice.internal.runtime"));

  private static final String NEEDS_NO_MODULE =
      "(io.sluice|net.sf.jsqlparser|com.github.benmanes|org.HdrHistogram|net.bytebuddy|org.jspecify|com.google.errorprone).*";

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(location -> !location.contains("io/sluice/servers"))
          .importPackages("io.sluice");

  @Test
  void everyPackageHasItsRow() {
    assertThat(CLASSES.stream().map(JavaClass::getPackageName).distinct())
        .isSubsetOf(ROWS.stream().flatMap(List::stream).toList());
  }

  @Test
  void aPackageUsesOnlyThoseOnLaterRows() {
    for (int row = 0; row < ROWS.size(); row++) {
      for (String name : ROWS.get(row)) {
        String[] forbidden =
            ROWS.subList(0, row + 1).stream()
                .flatMap(List::stream)
                .filter(other -> !other.equals(name))
                .toArray(String[]::new);
        noClasses()
            .that()
            .resideInAPackage(name)
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage(forbidden)
            .allowEmptyShould(true)
            .check(CLASSES);
      }
    }
  }

  @Test
  void admissionAndRoutingHaveNoJdbcThreadsClocksOrInputAndOutput() {
    noClasses()
        .that()
        .resideInAnyPackage("..admission", "..routing", "..policy", "..autopilot", "..latency")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.sql..", "java.io..", "java.nio..", "java.net..", "org.slf4j..")
        .orShould()
        .dependOnClassesThat()
        .areAssignableTo(Thread.class)
        .orShould()
        .callMethod(System.class, "nanoTime")
        .check(CLASSES);
  }

  @Test
  void theEngineReadsTimeOnlyFromItsClock() {
    noClasses()
        .that()
        .resideInAnyPackage("..engine", "..execution", "..connection", "..queueing", "..monitor")
        .should()
        .callMethod(System.class, "nanoTime")
        .check(CLASSES);
  }

  @Test
  void noCycleOutsideTheJdbcWrappersHasMoreThanThreeClasses() {
    Map<String, Set<String>> uses = new HashMap<>();
    for (JavaClass type : CLASSES) {
      if (!type.getPackageName().endsWith(".jdbc")) {
        type.getDirectDependenciesFromSelf()
            .forEach(
                use ->
                    uses.computeIfAbsent(file(type), same -> new HashSet<>())
                        .add(file(use.getTargetClass())));
      }
    }
    Map<String, Set<String>> reached = new HashMap<>();
    uses.keySet()
        .forEach(
            start -> reach(start, uses, reached.computeIfAbsent(start, same -> new TreeSet<>())));
    assertThat(
            reached.keySet().stream()
                .map(
                    start ->
                        reached.get(start).stream()
                            .filter(other -> reached.getOrDefault(other, Set.of()).contains(start))
                            .toList())
                .distinct())
        .filteredOn(cycle -> cycle.size() > 3)
        .isEmpty();
  }

  private static String file(JavaClass type) {
    return type.getBaseComponentType().getName().replaceFirst("\\$.*", "");
  }

  private static void reach(String from, Map<String, Set<String>> uses, Set<String> reached) {
    for (String next : uses.getOrDefault(from, Set.of())) {
      if (reached.add(next)) {
        reach(next, uses, reached);
      }
    }
  }

  @Test
  void everyStaticFieldIsFinal() {
    assertThat(
            CLASSES.stream()
                .flatMap(type -> type.getFields().stream())
                .filter(field -> field.getModifiers().contains(JavaModifier.STATIC)))
        .allMatch(field -> field.getModifiers().contains(JavaModifier.FINAL));
  }

  /** ArchUnit sees the modifier, but not a block. */
  @Test
  void nothingOnAStatementsWayIsSynchronizedSinceThatWouldPinAVirtualThread() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
      for (Path file :
          files
              .filter(Files::isRegularFile)
              .filter(each -> !each.getParent().endsWith("config"))
              .toList()) {
        assertThat(Files.readAllLines(file))
            .as("%s", file)
            .noneMatch(line -> line.matches("[^/*]*\\bsynchronized\\b.*"));
      }
    }
  }

  /** The descriptor is added to the finished jar, so the compiler never checks it. */
  @Test
  void theModuleDescriptorRequiresEveryLibraryThatIsUsedAndNotBundled() throws Exception {
    String descriptor = Files.readString(Path.of("src/main/module/module-info.java"));
    assertThat(
            CLASSES.stream()
                .filter(type -> !type.getPackageName().equals("io.sluice.cli")) // Not in that jar.
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .map(use -> use.getTargetClass().getBaseComponentType())
                .filter(type -> !type.isPrimitive() && !type.getName().matches(NEEDS_NO_MODULE))
                .distinct()
                .map(type -> moduleOf(type.reflect()))
                .distinct())
        .filteredOn(
            module -> !module.equals("java.base") && !descriptor.contains(" " + module + ";"))
        .isEmpty();
  }

  private static String moduleOf(Class<?> type) {
    if (type.getModule().isNamed()) {
      return type.getModule().getName();
    }
    URI jar = URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString());
    return ModuleFinder.of(Path.of(jar)).findAll().iterator().next().descriptor().name();
  }
}
