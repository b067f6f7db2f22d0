package com.example.plain;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SnippetsTest {
  @ParameterizedTest
  @ValueSource(strings = {"spring-boot.md", "frameworks.md"})
  void eachSnippetIsPartOfAConsumer(String page) throws Exception {
    StringBuilder sources = new StringBuilder();
    try (Stream<Path> files = Files.walk(Path.of(".."))) {
      for (Path file :
          files.filter(file -> file.toString().matches(".*(\\.java|\\.yml|pom\\.xml)")).toList()) {
        sources.append(Files.readString(file));
      }
    }
    String all =
        squeezed(sources.toString())
            .replace("${sluice.version}", System.getProperty("sluice.version"));
    assertThat(new Page(page).blocks("\\w+"))
        .isNotEmpty()
        .filteredOn(block -> !all.contains(squeezed(block)))
        .isEmpty();
  }

  private static String squeezed(String text) {
    return text.replaceAll("\\s+", "");
  }
}
