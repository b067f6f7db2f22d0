package io.sluice;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  /** Each row may use only later ones. */
  private static final List<List<String>> ROWS =
      List.of(
          List.of("io.sluice.spring", "io.sluice.micrometer", "io.sluice.cli"),
          List.of("io.sluice"),
          List.of("io.sluice.internal.jdbc"),
          List.of("io.sluice.internal.admin"),
          List.of("io.sluice.internal.engine"),
          List.of("io.sluice.internal.cluster"),
          List.of("io.sluice.internal.routing"),
          List.of("io.sluice.internal.dialect"),
          List.of("io.sluice.internal.admission"),
          List.of("io.sluice.internal.config"),
          List.of("io.sluice.internal.sql"),
          List.of("io.sluice.api"));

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
}
