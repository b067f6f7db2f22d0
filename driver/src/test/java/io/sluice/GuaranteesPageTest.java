package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GuaranteesPageTest {
  @Test
  void everyTestThatThePageNamesExists() throws IOException {
    List<String> tests = new ArrayList<>();
    try (Stream<Path> files = Files.walk(Path.of("src", "test", "java"))) {
      for (Path file :
          files.filter(each -> each.toString().matches(".*(Test|IT)\\.java")).toList()) {
        String type = file.getFileName().toString().replace(".java", "");
        tests.add(type);
        find("void (\\w+)\\(", file).forEach(method -> tests.add(type + "." + method));
      }
    }
    assertThat(find("`(\\w+(?:Test|IT)(\\.\\w+)?)`", Path.of("..", "docs", "guarantees.md")))
        .isNotEmpty()
        .allMatch(tests::contains, "is a test");
  }

  private static List<String> find(String regex, Path file) throws IOException {
    return Pattern.compile(regex)
        .matcher(Files.readString(file))
        .results()
        .map(match -> match.group(1))
        .toList();
  }
}
