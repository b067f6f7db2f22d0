package io.sluice.spring;

import static java.util.stream.Collectors.groupingBy;

import io.sluice.internal.config.Band;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.config.Key;
import io.sluice.internal.config.Setting;
import io.sluice.internal.config.Type;
import io.sluice.internal.runtime.Log;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Reads Spring's {@code sluice.*} properties, in any of its spellings, as keys of the table. */
final class ApplicationSettings {
  private static final ConfigurationPropertyName PREFIX = ConfigurationPropertyName.of("sluice");
  private static final String SEPARATOR = "[-_.]";
  private static final String CONFIG = "config";
  static final String ENABLED = "enabled";
  static final String ACTUATOR_SQL = "actuator.sql";

  /** The variables that Kubernetes sets for any service whose name begins with sluice. */
  private static final Pattern OF_KUBERNETES =
      Pattern.compile("(.*\\.)?(port|service\\.host)(\\..*)?");

  /** Longest first: a variable spells {@code max_query_priority} with dots, like a name's. */
  private static final List<Form> FORMS =
      Setting.all().stream()
          .flatMap(setting -> Stream.of(Band.values()).map(band -> setting.key("*", band)))
          .distinct()
          .sorted(Comparator.comparing(String::length).reversed())
          .map(Form::new)
          .toList();

  /** A row of the table, with {@code *} for the name. */
  private record Form(String key, Pattern spellings) {
    Form(String key) {
      this(
          key,
          Pattern.compile(
              key.replaceAll(SEPARATOR, SEPARATOR + "?")
                  .replace(SEPARATOR + "?*" + SEPARATOR + "?", "\\.(.+)\\.")));
    }
  }

  /** The values of one property source, by their keys. */
  private record Layer(boolean variables, Map<String, String> values) {}

  private ApplicationSettings() {}

  static ConfigSource read(Environment environment) {
    List<Layer> layers = new ArrayList<>();
    Set<String> spelled = new HashSet<>();
    for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
      Layer layer = layer(source, environment);
      layers.add(layer);
      if (!layer.variables) {
        spelled.addAll(layer.values.keySet());
      }
    }
    Map<String, List<String>> byLetters =
        spelled.stream().collect(groupingBy(ApplicationSettings::letters));
    Map<String, String> settings = new HashMap<>();
    for (Layer layer : layers) {
      layer.values.forEach(
          (key, value) -> {
            // Only a variable's key can be missing: its letters are all it can say of pg_default.
            List<String> meant =
                spelled.contains(key)
                    ? List.of(key)
                    : byLetters.getOrDefault(letters(key), List.of(key));
            meant.forEach(each -> settings.putIfAbsent(each, asMeant(each, value)));
          });
    }
    return ConfigSource.ofApplication(environment.getProperty("sluice." + CONFIG), settings);
  }

  private static Layer layer(ConfigurationPropertySource source, Environment environment) {
    Layer layer =
        new Layer(
            source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource,
            new TreeMap<>());
    // Variables and system properties may be meant for something else, so they fail no start.
    boolean strict = new UnboundElementsSourceFilter().apply(source);
    BiConsumer<ConfigurationPropertyName, @Nullable Object> add =
        (name, raw) -> {
          boolean listed = name.isNumericIndex(name.getNumberOfElements() - 1);
          String written = written(listed ? name.getParent() : name);
          String key = known(written);
          if (Set.of(CONFIG, ENABLED, ACTUATOR_SQL).contains(written)) {
            return;
          } else if (key != null || strict) {
            String text = DefaultConversionService.getSharedInstance().convert(raw, String.class);
            layer.values.merge(
                key == null ? written : key,
                text == null ? "" : environment.resolvePlaceholders(text),
                (first, next) -> listed ? first + "," + next : first);
          } else if (!OF_KUBERNETES.matcher(written).matches()) {
            String spelled = "sluice." + written;
            Log.get()
                .warn(
                    "{} is ignored, because it is none of Sluice's settings",
                    Log.oneLine(
                        layer.variables
                            ? spelled.replace('.', '_').toUpperCase(Locale.ROOT)
                            : spelled));
          }
        };
    if (layer.variables
        && source.filter(PREFIX::isAncestorOf) instanceof IterableConfigurationPropertySource own) {
      for (ConfigurationPropertyName name : own) {
        ConfigurationProperty property = own.getConfigurationProperty(name);
        if (property != null) {
          add.accept(name, property.getValue());
        }
      }
    } else if (source instanceof IterableConfigurationPropertySource
        && source.getUnderlyingSource() instanceof EnumerablePropertySource<?> properties) {
      // Not through Spring's names, to which the roles ann_lee and annlee are the same.
      for (String property : new TreeSet<>(Arrays.asList(properties.getPropertyNames()))) {
        ConfigurationPropertyName name = ConfigurationPropertyName.adapt(property, '.');
        if (PREFIX.isAncestorOf(name)) {
          add.accept(name, properties.getProperty(property));
        }
      }
    }
    return layer;
  }

  private static String letters(String key) {
    return key.replaceAll(SEPARATOR, "");
  }

  private static String written(ConfigurationPropertyName name) {
    StringBuilder key = new StringBuilder();
    for (int i = 1; i < name.getNumberOfElements(); i++) {
      key.append(i == 1 ? "" : ".")
          .append(name.getElement(i, ConfigurationPropertyName.Form.ORIGINAL));
    }
    return key.toString().toLowerCase(Locale.ROOT);
  }

  private static @Nullable String known(String written) {
    for (Form form : FORMS) {
      Matcher match = form.spellings.matcher(written);
      if (match.matches()) {
        return match.groupCount() == 0 ? form.key : form.key.replace("*", match.group(1));
      }
    }
    return null;
  }

  /** YAML reads a bare {@code off} as false. */
  private static String asMeant(String key, String value) {
    Key known = Key.parse(key);
    return known != null && known.setting().type() == Type.MODE && value.equals("false")
        ? "off"
        : value;
  }
}
