package com.example.plain;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Document;

class PackagingTest {
  @TempDir Path folder;

  @Test
  void thePomStandsAloneAndRequiresOnlySlf4j() throws Exception {
    Document pom =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(Jars.sluice(".pom").toFile());
    var xpath = XPathFactory.newInstance().newXPath();
    String required = "//dependency[not(optional='true' or scope='provided')]";
    assertThat(xpath.evaluate("count(" + required + ")", pom)).isEqualTo("1");
    assertThat(xpath.evaluate(required + "/artifactId", pom)).isEqualTo("slf4j-api");
    assertThat(xpath.evaluate("count(/project/parent)", pom)).isEqualTo("0");
  }

  @Test
  void sourcesAndJavadocAreInstalled() throws Exception {
    assertThat(entries("-sources.jar")).contains("io/sluice/api/Workload.java");
    assertThat(entries("-javadoc.jar"))
        .contains("io/sluice/api/Workload.html", "io/sluice/spring/InWorkload.html")
        .noneMatch(name -> name.contains("internal") || name.contains("Generator"));
  }

  @Test
  void theModuleExportsOnlyItsApi() {
    ModuleDescriptor module =
        ModuleFinder.of(Jars.of("sluice")).find("io.sluice").orElseThrow().descriptor();
    assertThat(module.exports())
        .extracting(ModuleDescriptor.Exports::source)
        .containsExactlyInAnyOrder(
            "io.sluice", "io.sluice.api", "io.sluice.micrometer", "io.sluice.spring");
  }

  @Test
  void anApplicationRunsBesideOlderCopiesOfTheBundledLibraries() throws Exception {
    assertThat(run("-cp", libraries(), Main.class.getName()))
        .contains("price 42", "refused by RULE", "module null");
  }

  @Test
  void anApplicationRunsOnTheModulePath() throws Exception {
    assertThat(run("-p", libraries(), "-m", "com.example.plain/" + Main.class.getName()))
        .contains("price 42", "refused by RULE", "module io.sluice");
  }

  private static String libraries() {
    return Stream.concat(
            Stream.of("jsqlparser", "caffeine", "sluice", "slf4j-api", "h2").map(Jars::of),
            Stream.of(Path.of("target/classes").toAbsolutePath()))
        .map(Path::toString)
        .collect(joining(File.pathSeparator));
  }

  private String run(String... arguments) throws Exception {
    Files.writeString(
        folder.resolve("s.properties"), "superusers=sa\nrule.r.table=secret\nrule.r.reject=No");
    Stream<String> java = Stream.of(Jars.JAVA.toString(), "-Dsluice.config=s.properties");
    return Jars.run(folder, Stream.concat(java, Stream.of(arguments)).toArray(String[]::new));
  }

  private static List<String> entries(String ending) throws Exception {
    try (ZipFile jar = new ZipFile(Jars.sluice(ending).toFile())) {
      return jar.stream().map(ZipEntry::getName).toList();
    }
  }
}
