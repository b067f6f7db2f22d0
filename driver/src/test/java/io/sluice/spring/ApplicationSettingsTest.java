package io.sluice.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.internal.config.Band;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.config.Setting;
import io.sluice.internal.config.SettingsStore;
import io.sluice.testing.Logged;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

class ApplicationSettingsTest {
  private static ConfigSource read(Map<String, Object> variables, Map<String, Object> yaml) {
    ConfigurableEnvironment environment = new AbstractEnvironment() {};
    environment
        .getPropertySources()
        .addLast(new SystemEnvironmentPropertySource("systemEnvironment", variables));
    environment.getPropertySources().addLast(new MapPropertySource("application.yml", yaml));
    ConfigurationPropertySources.attach(environment);
    return ApplicationSettings.read(environment);
  }

  private static ConfigSource values(String key, String value) {
    return ConfigSource.ofApplication(null, Map.of(key, value));
  }

  @Test
  void everyKeyIsReadInEachOfSpringsSpellings() {
    for (Setting<?> setting : Setting.all()) {
      String key = setting.key("name", Band.LOW);
      ConfigSource expected = values(key, "v");
      for (String separator : List.of("_", "-", "")) {
        String written = "sluice." + key.replace("_", separator);
        assertThat(read(Map.of(), Map.of(written, "v"))).as(written).isEqualTo(expected);
        String variable = written.replaceAll("[-.]", "_").toUpperCase(Locale.ROOT);
        assertThat(read(Map.of(variable, "v"), Map.of())).as(variable).isEqualTo(expected);
      }
    }
  }

  @Test
  void aVariableOverridesAKeyWhoseNameItCannotSpell() {
    for (String name : List.of("PGDEFAULT", "PG_DEFAULT")) {
      assertThat(
              read(
                  Map.of("SLUICE_QUEUE_" + name + "_MAX_QUEUED", "2"),
                  Map.of("sluice.queue.pg_default.max_queued", 1)))
          .isEqualTo(values("queue.pg_default.max_queued", "2"));
    }
  }

  @Test
  void namesThatDifferOnlyInSeparatorsStayApart() {
    Map<String, Object> yaml =
        Map.of(
            "sluice.role[ann.lee].queue", "a",
            "sluice.role[annlee].queue", "b",
            "sluice.role.ann_lee.queue", "c",
            "sluice.role.ann-lee.queue", "d");
    Map<String, String> expected =
        new HashMap<>(
            Map.of(
                "role.ann.lee.queue", "a",
                "role.annlee.queue", "b",
                "role.ann_lee.queue", "c",
                "role.ann-lee.queue", "d"));
    assertThat(read(Map.of(), yaml)).isEqualTo(ConfigSource.ofApplication(null, expected));

    expected.put("role.annlee.queue", "e");
    assertThat(read(Map.of("SLUICE_ROLE_ANNLEE_QUEUE", "e"), yaml))
        .isEqualTo(ConfigSource.ofApplication(null, expected));
  }

  @Test
  void aListOfVariablesReplacesTheWholeList() {
    assertThat(
            read(
                Map.of("SLUICE_SUPERUSERS_0", "c"),
                Map.of("sluice.superusers[0]", "a", "sluice.superusers[1]", "b")))
        .isEqualTo(values("superusers", "c"));
  }

  @Test
  void yamlsOwnTypesAndPlaceholdersMeanWhatTheySay() {
    assertThat(read(Map.of(), Map.of("sluice.mode", false))).isEqualTo(values("mode", "off"));
    assertThat(read(Map.of(), Map.of("sluice.superusers[0]", "a", "sluice.superusers[1]", "b")))
        .isEqualTo(values("superusers", "a,b"));
    assertThat(read(Map.of("CPUS", "8"), Map.of("sluice.database.cpus", "${CPUS}")))
        .isEqualTo(values("database.cpus", "8"));
    assertThat(read(Map.of(), Map.of("sluice.role[ann@corp.example].queue", "q")))
        .isEqualTo(values("role.ann@corp.example.queue", "q"));
  }

  @Test
  void aFileAloneIsTheSameSourceAsForAnyoneElse() {
    assertThat(read(Map.of(), Map.of("sluice.config", "a.properties")))
        .isEqualTo(ConfigSource.of(Path.of("a.properties")));
  }

  @Test
  void anUnknownKeyIsAnErrorUnlessItIsAVariable() {
    assertThat(read(Map.of("SLUICE_PORT", "tcp://x"), Map.of()).isNone()).isTrue();
    assertThatThrownBy(() -> new SettingsStore(read(Map.of(), Map.of("sluice.port", "1"))))
        .hasMessageContaining("port: unknown key");
  }

  @Test
  void aMisspeltVariableIsLoggedWithoutItsValueAndThoseOfKubernetesAreNot() {
    Map<String, Object> variables =
        Map.of(
            "SLUICE_QUEUE_REPORTS_ACTIVE_STATMENTS", "hunter2",
            "SLUICE_ENABLED", "true",
            "SLUICE_PORT_80_TCP_ADDR", "x",
            "SLUICE_DB_SERVICE_HOST", "x",
            "SLUICE_DB_SERVICE_PORT_HTTP", "x");
    try (Logged log = new Logged()) {
      read(variables, Map.of());
      assertThat(log.linesWith("is ignored"))
          .singleElement()
          .asString()
          .contains("SLUICE_QUEUE_REPORTS_ACTIVE_STATMENTS")
          .doesNotContain("hunter2");
    }
  }

  @Test
  void eachValueOfTheFileThatAPropertyOverridesIsWarnedOf(@TempDir Path folder) throws Exception {
    Path file = Files.writeString(folder.resolve("s.properties"), "mode=observe");
    SettingsStore store =
        new SettingsStore(
            read(Map.of(), Map.of("sluice.config", file.toString(), "sluice.mode", "observe")));
    assertThat(store.current().warnings()).isEmpty();

    Files.writeString(file, "mode=off");
    store.poll();

    assertThat(store.poll()).isTrue();
    assertThat(store.current().warnings())
        .containsExactly(
            file
                + ": mode: 'off' has no effect, because it is overridden by application properties");
  }
}
