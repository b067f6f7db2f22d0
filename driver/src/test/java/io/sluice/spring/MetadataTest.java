package io.sluice.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.internal.config.Band;
import io.sluice.internal.config.Setting;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.boot.json.JacksonJsonParser;

class MetadataTest {
  @SuppressWarnings("unchecked")
  private static Map<String, Object> entry(String section, String name) throws Exception {
    URL classes = InWorkload.class.getProtectionDomain().getCodeSource().getLocation();
    Path file = Path.of(classes.toURI()).resolve("META-INF/spring-configuration-metadata.json");
    Object entries = new JacksonJsonParser().parseMap(Files.readString(file, UTF_8)).get(section);
    return ((List<Map<String, Object>>) entries)
        .stream()
            .filter(entry -> entry.get("name").equals(name))
            .findAny()
            .orElseThrow(() -> new AssertionError(name));
  }

  @Test
  void everyKeyIsDescribedOrIsAPropertyOfItsMapsClass() throws Exception {
    for (Setting<?> setting : Setting.all()) {
      String key = "sluice." + setting.key("my", Band.HIGH).replace('_', '-');
      if (key.contains(".my.")) {
        String map = key.substring(0, key.indexOf(".my."));
        String type = (String) entry("properties", map).get("type");
        Class<?> keys = Class.forName(type.substring(type.indexOf(',') + 1, type.length() - 1));
        Binder binder = new Binder(new MapConfigurationPropertySource(Map.of(key, "v")));
        assertThat(
                binder
                    .bind(
                        map,
                        Bindable.mapOf(String.class, keys),
                        new NoUnboundElementsBindHandler(BindHandler.DEFAULT))
                    .get())
            .containsOnlyKeys("my");
      } else {
        assertThat((String) entry("properties", key).get("description"))
            .startsWith(setting.meaning());
        assertThat(entry("properties", key).get("defaultValue")).isEqualTo(setting.defaultText());
      }
    }
  }

  @Test
  void keywordsAreOffered() throws Exception {
    assertThat(entry("hints", "sluice.mode").get("values"))
        .isEqualTo(
            List.of(
                Map.of("value", "enforce"), Map.of("value", "observe"), Map.of("value", "off")));
  }
}
