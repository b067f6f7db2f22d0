package io.sluice.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsFileTest {
  private static final String CLEAN = "queue.café.active_statements=2\ndefault_queue=café\n";

  @TempDir Path folder;

  private Settings read(byte[] bytes) throws Exception {
    return new SettingsStore(ConfigSource.of(Files.write(folder.resolve("s.properties"), bytes)))
        .current();
  }

  private Settings read(String text) throws Exception {
    return read(text.getBytes(UTF_8));
  }

  static Stream<String> habits() {
    return Stream.of(
        CLEAN,
        "\uFEFF" + CLEAN,
        "\uFEFF# comment\n" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.strip(),
        CLEAN.toUpperCase(Locale.ROOT),
        CLEAN.replace("=", " \t=  ").replace("\n", " \t\n\n  "),
        CLEAN.replace("=", ": "),
        CLEAN.replace("=", "=\"").replace("\n", "\"\n"),
        CLEAN.replace("=", "='").replace("\n", "' # it's so\n"),
        CLEAN.replace("\n", "  # why\n"),
        CLEAN.replace("=", "=\\\n   "),
        CLEAN + CLEAN);
  }

  @ParameterizedTest
  @MethodSource("habits")
  void habitsOfWritingChangeNothing(String text) throws Exception {
    assertThat(read(text))
        .isEqualTo(
            TestSettings.of(Map.of("queue.café.active_statements", "2", "default_queue", "café")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"ISO-8859-1", "UTF-16", "UTF-16LE", "UTF-16BE"})
  void otherEncodingsAreRefused(String charset) {
    assertThatThrownBy(() -> read(CLEAN.getBytes(Charset.forName(charset))))
        .hasMessageContaining("save it as UTF-8");
  }

  @Test
  void utf16ThatHappensToBeValidUtf8IsRefused() {
    assertThatThrownBy(() -> read("m\0o\0d\0e\0")).hasMessageContaining("as UTF-16 does");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "queue:\n  reports:\n    active_statements: 2\n",
        "sluice:\n  mode: off\n",
        "[queue.reports]\nactive_statements = 2\n",
        "{\"mode\": \"off\"}",
        "<?xml version=\"1.0\"?>"
      })
  void otherFormatsAreRefused(String text) {
    assertThatThrownBy(() -> read(text)).hasMessageContaining("is not a properties file");
  }

  @Test
  void aHashInFreeTextNeedsQuotes() throws Exception {
    String rule = "rule.r.tag = C#\nrule.r.reject = ";

    assertThatThrownBy(() -> read(rule + "See ticket #12"))
        .hasMessageContaining("put the text in quotes");
    Rule quoted = read(rule + "\"See ticket #12\" # for now").rules().get(0);
    assertThat(quoted.reject()).isEqualTo("See ticket #12");
    assertThat(quoted.tag()).isEqualTo("C#");
  }

  @Test
  void quotesRoundPartOfAValueAreTextOrRefused() throws Exception {
    assertThat(read("rule.r.tag=t\nrule.r.reject=\"orders\" is closed").rules().get(0).reject())
        .isEqualTo("\"orders\" is closed");
    assertThatThrownBy(() -> read("superusers = 'ann', 'bob'"))
        .hasMessageContaining("quotes must enclose the whole value");
  }

  @Test
  void noBreakSpacesAreSpaces() throws Exception {
    Settings settings = read("rule.r.sql_like\u00A0=\u00A0%group\u00A0by%\nrule.r.reject=no");

    assertThat(settings.rules().get(0).sqlLike()).isEqualTo("%group by%");
  }

  @Test
  void aNameMayHoldEscapedSeparators() throws Exception {
    assertThat(read("role.CORP\\\\Ann\\ Lee\\:1.queue = pg_default").roles())
        .containsOnlyKeys("corp\\ann lee:1");
  }

  @Test
  void aBrokenEscapeIsExplained() {
    assertThatThrownBy(() -> read("rule.r.tag = C:\\users"))
        .hasMessageContaining("write a backslash as");
  }

  @Test
  void oneMessageHasEveryProblemByFileAndKey() {
    String file = folder.resolve("s.properties").toString();

    assertThatThrownBy(
            () -> read("mode=off\nMODE=observe\nbands=maybe\ndialekt=h2\ndefault_queue=etl\n"))
        .hasMessage(
            """
            Sluice's settings have 4 problems:
              FILE: mode: is set twice, to different values (keys ignore letter case)
              FILE: bands: bad value 'maybe': expected on or off
              FILE: dialekt: unknown key; did you mean dialect?
              FILE: default_queue: there is no queue 'etl'"""
                .replace("FILE", file));
  }

  @Test
  void aFileIsReadUpToItsSizeLimit() throws Exception {
    assertThat(read("#".repeat(FileSnapshot.MOST_BYTES))).isEqualTo(TestSettings.DEFAULTS);
    assertThatThrownBy(() -> read("#".repeat(FileSnapshot.MOST_BYTES + 1)))
        .hasMessageContaining("4 MB");
  }

  @Test
  void aThousandQueuesAreRead() throws Exception {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < 1000; i++) {
      text.append(
          "queue.q%1$d.active_statements=2\nrule.r%2$d.tag=t\nrule.r%2$d.queue=q%2$d\n"
              .formatted(i, i % 200));
    }
    Settings settings = read(text.toString());

    assertThat(settings.queues()).hasSize(1001);
    assertThat(settings.rules()).hasSize(200);
  }
}
