package io.sluice.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.internal.engine.Engines;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigSourceTest {
  private final ClassLoader original = Thread.currentThread().getContextClassLoader();

  @TempDir Path folder;

  @AfterEach
  void restore() {
    Thread.currentThread().setContextClassLoader(original);
    System.clearProperty("sluice.config");
  }

  private static URLClassLoader useClassPath(Path entry) throws Exception {
    URLClassLoader loader = new URLClassLoader(new URL[] {entry.toUri().toURL()}, null);
    Thread.currentThread().setContextClassLoader(loader);
    return loader;
  }

  @Test
  void aConnectionsNameBeatsThePropertyWhichBeatsTheClassPath() throws Exception {
    Path classes = Files.createDirectory(folder.resolve("my classes"));
    Path resource = Files.writeString(classes.resolve("sluice.properties"), "");
    useClassPath(classes);
    assertThat(ConfigSource.find(null)).isEqualTo(ConfigSource.of(resource));

    System.setProperty("sluice.config", "b");
    assertThat(ConfigSource.find(" ")).isEqualTo(ConfigSource.of(Path.of("b")));
    assertThat(ConfigSource.find("a")).isEqualTo(ConfigSource.of(Path.of("a")));
  }

  @Test
  void anApplicationsValuesLieOverItsFileAndAreTakenAsTheyAre() throws Exception {
    Path file = Files.writeString(folder.resolve("a.properties"), "mode=off\npool_size=7");
    ConfigSource source =
        ConfigSource.ofApplication(
            file.toString(),
            Map.of("Pool_Size", "8", "rule.r.kind", "call", "rule.r.reject", "'See' #12"));
    Settings settings = new SettingsStore(source).current();
    assertThat(settings.poolSize()).isEqualTo(8);
    assertThat(settings.queues().get("pg_default").mode()).isEqualTo(Mode.OFF);
    assertThat(settings.rules().get(0).reject()).isEqualTo("'See' #12");
    assertThatThrownBy(
            () -> new SettingsStore(ConfigSource.ofApplication(null, Map.of("mod", "off"))))
        .hasMessageContaining("application properties: mod: unknown key; did you mean mode?");
  }

  @Test
  void anInstalledSourceServesAllWhoNameNoOtherFile() {
    ConfigSource source = ConfigSource.ofApplication("a", Map.of("mode", "off"));
    Runnable uninstall = Engines.install(source);
    try {
      assertThat(Engines.findSettings(null))
          .isEqualTo(source)
          .isNotEqualTo(ConfigSource.of(Path.of("a")));
      assertThat(Engines.findSettings("a")).isEqualTo(source);
      assertThat(Engines.findSettings("b")).isEqualTo(ConfigSource.of(Path.of("b")));
    } finally {
      uninstall.run();
    }
    assertThat(Engines.findSettings(null).isNone()).isTrue();
  }

  @Test
  void theEnvironmentNamesAFileUnlessThePropertyDoes() throws Exception {
    Path a = Files.writeString(folder.resolve("a.properties"), "");
    Path b = Files.writeString(folder.resolve("b.properties"), "");
    ProcessBuilder plain = Editor.process("q", 0);
    ProcessBuilder withProperty = Editor.process("q", 0, "-Dsluice.config=" + b);
    plain.environment().put("SLUICE_CONFIG", a.toString());
    withProperty.environment().put("SLUICE_CONFIG", a.toString());

    assertThat(plain.start().inputReader(UTF_8).readLine()).isEqualTo(a.toString());
    assertThat(withProperty.start().inputReader(UTF_8).readLine()).isEqualTo(b.toString());
  }

  @Test
  void withNoFileTheDefaultsApplyAndChangesStayInMemory() throws Exception {
    Thread.currentThread().setContextClassLoader(null);
    ConfigSource source = ConfigSource.find(null);
    SettingsStore store = new SettingsStore(source);

    assertThat(source.isNone()).isTrue();
    assertThat(store.current()).isEqualTo(TestSettings.DEFAULTS);
    assertThat(store.change(Map.of("mode", "off")).warning()).endsWith("there is no settings file");
    assertThat(store.poll()).isFalse();
    assertThat(store.current().mode()).isEqualTo(Mode.OFF);
  }

  @Test
  void aFileInAJarIsReadAndChangesStayInMemory() throws Exception {
    Path jar = folder.resolve("app.jar");
    try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(jar))) {
      out.putNextEntry(new ZipEntry("sluice.properties"));
      out.write("mode=observe".getBytes(UTF_8));
    }
    try (URLClassLoader loader = useClassPath(jar)) {
      assertThat(loader.getResource("sluice.properties"))
          .hasToString(ConfigSource.find(null).toString());
      ChangeResult saved =
          new SettingsStore(ConfigSource.find(null)).change(Map.of("pool_size", "3"));

      assertThat(saved.warning()).contains("app.jar");
      assertThat(saved.settings().mode()).isEqualTo(Mode.OBSERVE);
    }
  }

  @Test
  void relativeAndAbsolutePathsAreOneSource() {
    ConfigSource absolute = ConfigSource.of(Path.of("x.properties").toAbsolutePath());

    assertThat(ConfigSource.find("./conf/../x.properties"))
        .isEqualTo(absolute)
        .hasSameHashCodeAs(absolute);
    assertThat(ConfigSource.find("y.properties")).isNotEqualTo(absolute);
  }

  @Test
  void aNameThatIsNoFileFailsWithTheCause() {
    Path missing = folder.resolve("missing");

    assertThatThrownBy(() -> new SettingsStore(ConfigSource.of(missing)))
        .hasMessageContaining(missing + ": there is no such file");
    assertThatThrownBy(() -> new SettingsStore(ConfigSource.of(folder)))
        .hasMessageContaining("is not a regular file");
    assertThatThrownBy(() -> new SettingsStore(ConfigSource.find("a\0b")))
        .hasMessageContaining("is not a valid path");
  }
}
