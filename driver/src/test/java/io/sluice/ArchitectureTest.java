package io.sluice;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.lang.module.ModuleFinder;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  /** Each row may use only later ones. */
  private static final List<List<String>> ROWS =
      List.of(
          List.of("io.sluice.spring"),
          List.of("io.sluice.micrometer", "io.sluice.cli"),
          List.of("io.sluice"),
          List.of("io.sluice.internal.jdbc"),
          List.of("io.sluice.internal.admin"),
          List.of("io.sluice.internal.engine"),
          List.of("io.sluice.internal.cluster", "io.sluice.internal.pool"),
          List.of("io.sluice.internal.routing"),
          List.of("io.sluice.internal.dialect"),
          List.of("io.sluice.internal.admission"),
          List.of("io.sluice.internal.config"),
          List.of("io.sluice.internal.sql"),
          List.of("io.sluice.api"));

  private static final String NEEDS_NO_MODULE =
      "(io.sluice|net.sf.jsqlparser|com.github.benmanes|picocli|net.bytebuddy|org.jspecify|com.google.errorprone).*";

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
        .resideInAnyPackage("io.sluice.internal.admission", "io.sluice.internal.routing")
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
  void noMethodOnAStatementsWayIsSynchronizedSinceThatWouldPinAVirtualThread() {
    assertThat(
            CLASSES.stream()
                .filter(type -> !type.getPackageName().endsWith(".config"))
                .flatMap(type -> type.getMethods().stream()))
        .noneMatch(method -> method.getModifiers().contains(JavaModifier.SYNCHRONIZED));
  }

  /** The descriptor is added to the finished jar, so the compiler never checks it. */
  @Test
  void theModuleDescriptorRequiresEveryLibraryThatIsUsedAndNotBundled() throws Exception {
    String descriptor = Files.readString(Path.of("src/main/module/module-info.java"));
    assertThat(
            CLASSES.stream()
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
