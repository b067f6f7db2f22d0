package io.sluice.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReferencePageTest {
  private static final Path PAGE = Path.of("..", "docs", "settings.md");

  private static String row(Setting<?> setting) {
    String standard = setting.defaultText() == null ? "" : "`" + setting.defaultText() + "`";
    return "| `%s` | %s | %s | %s |"
        .formatted(setting.pattern(), setting.type().expected(), standard, setting.meaning());
  }

  @Test
  void thePageHasExactlyTheRowsOfTheTable() throws Exception {
    List<String> rows =
        Files.readAllLines(PAGE).stream().filter(line -> line.startsWith("| `")).toList();

    assertThat(rows)
        .containsExactlyElementsOf(Setting.all().stream().map(ReferencePageTest::row).toList());
  }

  @Test
  void thePagesExampleIsValid(@TempDir Path folder) throws Exception {
    String page = Files.readString(PAGE);
    int start = page.indexOf('\n', page.indexOf("```properties"));
    Path file =
        Files.writeString(folder.resolve("s"), page.substring(start, page.indexOf("```", start)));

    assertThat(new SettingsStore(ConfigSource.of(file)).current().queues()).containsKey("reports");
  }

  @Test
  void everyRowIsUsedAndHasTheDefaultThatItStates() {
    Map<String, String> given =
        Map.of(
            "queue.x.max_cost", "-1", "role.x.queue", "x", "rule.x.tag", "t", "rule.x.reject", "r");
    Settings settings = TestSettings.of(given);

    for (Setting<?> setting : Setting.all()) {
      String key = setting.key("x", Band.LOW);
      assertThat(Objects.requireNonNull(Key.parse(key)).setting()).isEqualTo(setting);
      assertThat(settings.all()).containsKey(key);
      if (setting.defaultText() != null) {
        assertThat(settings.all()).containsEntry(key, setting.defaultText());
      }
    }
  }
}
