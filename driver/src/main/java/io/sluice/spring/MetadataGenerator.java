package io.sluice.spring;

import static java.util.stream.Collectors.joining;

import io.sluice.internal.config.Band;
import io.sluice.internal.config.Setting;
import io.sluice.internal.config.Type;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.dynamic.DynamicType;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * Writes what an IDE needs to complete {@code sluice.*} keys, from the table of settings. It runs
 * in the build and is not in the jar.
 *
 * <p>The metadata format has no wildcard. Keys with a name in them are declared as a map, whose
 * value is a class made here with a property for each key, in a package that is not exported.
 */
public final class MetadataGenerator {
  private static final Pattern NAME = Pattern.compile("\\.[A-Z]+\\.");
  private static final Pattern CHOICES = Pattern.compile("([a-z]+, )*[a-z]+ or [a-z]+");
  private static final String STRING = String.class.getName();

  private final Path classes;
  private final List<String> properties = new ArrayList<>();
  private final List<String> hints = new ArrayList<>();

  private MetadataGenerator(Path classes) {
    this.classes = classes;
  }

  /** The argument is the folder of the compiled classes. */
  public static void main(String[] arguments) throws IOException {
    new MetadataGenerator(Path.of(arguments[0])).write();
  }

  private void write() throws IOException {
    property("config", STRING, "A settings file, whose keys those here override", null);
    property(
        ApplicationSettings.ENABLED,
        Boolean.class.getName(),
        "Whether Sluice goes above every pool bean or none; unset, each pool's URL decides",
        null);
    property(
        ApplicationSettings.ACTUATOR_SQL,
        Boolean.class.getName(),
        "Whether Actuator takes Sluice's own SQL, given write access, and so the console has buttons",
        "false");
    Map<String, List<String>> groups = new TreeMap<>();
    for (Setting<?> setting : Setting.all()) {
      if (setting.key("a").equals(setting.key("b"))) {
        Stream.of(Band.values())
            .map(band -> setting.key("", band))
            .distinct()
            .forEach(key -> describe(key, setting));
      } else {
        String[] parts = NAME.split(setting.pattern(), 2);
        groups.computeIfAbsent(parts[0], group -> new ArrayList<>()).add(parts[1]);
      }
    }
    for (Map.Entry<String, List<String>> group : groups.entrySet()) {
      String name = group.getKey();
      TypeDescription keys = keysClass(StringUtils.capitalize(name), group.getValue());
      property(
          name,
          "java.util.Map<%s,%s>".formatted(STRING, keys.getName()),
          "The keys of each " + name + ", by its name",
          null);
    }
    Files.writeString(
        Files.createDirectories(classes.resolve("META-INF"))
            .resolve("spring-configuration-metadata.json"),
        """
        {"properties": [
        %s
        ], "hints": [
        %s
        ]}
        """
            .formatted(String.join(",\n", properties), String.join(",\n", hints)));
  }

  private void describe(String key, Setting<?> setting) {
    Type<?> type = setting.type();
    property(key, STRING, setting.meaning() + ". Takes " + type.expected(), setting.defaultText());
    if (CHOICES.matcher(type.expected()).matches()) {
      String values =
          Stream.of(type.expected().split(", | or ", -1))
              .map(value -> "{\"value\": " + quoted(value) + "}")
              .collect(joining(", "));
      hints.add("{\"name\": %s, \"values\": [%s]}".formatted(name(key), values));
    }
  }

  private void property(String key, String type, String description, @Nullable String usual) {
    properties.add(
        "{\"name\": %s, \"type\": %s, \"description\": %s%s}"
            .formatted(
                name(key),
                quoted(type),
                quoted(description + "."),
                usual == null ? "" : ", \"defaultValue\": " + quoted(usual)));
  }

  /** A key with a band in it becomes a map again. */
  private TypeDescription keysClass(String name, List<String> keys) throws IOException {
    DynamicType.Builder<Object> type =
        new ByteBuddy()
            .subclass(Object.class)
            .name(Setting.class.getPackageName() + "." + name + "Keys");
    Map<String, List<String>> inner = new LinkedHashMap<>();
    for (String key : keys) {
      String[] parts = NAME.split(key, 2);
      if (parts.length == 1) {
        type = type.defineProperty(camelCase(key), String.class);
      } else {
        inner.computeIfAbsent(parts[0], group -> new ArrayList<>()).add(parts[1]);
      }
    }
    for (Map.Entry<String, List<String>> group : inner.entrySet()) {
      TypeDescription value =
          keysClass(name + StringUtils.capitalize(group.getKey()), group.getValue());
      type =
          type.defineProperty(
              group.getKey(),
              TypeDescription.Generic.Builder.parameterizedType(
                      TypeDescription.ForLoadedType.of(Map.class),
                      TypeDescription.ForLoadedType.of(String.class),
                      value)
                  .build());
    }
    try (DynamicType made = type.make()) {
      made.saveIn(classes.toFile());
      return made.getTypeDescription();
    }
  }

  private static String camelCase(String key) {
    return StringUtils.uncapitalize(
        Stream.of(key.split("_", -1)).map(StringUtils::capitalize).collect(joining()));
  }

  private static String name(String key) {
    return quoted("sluice." + key.replace('_', '-'));
  }

  private static String quoted(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }
}
