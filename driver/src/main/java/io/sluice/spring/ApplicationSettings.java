package io.sluice.spring;

import io.sluice.internal.config.Band;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.config.Key;
import io.sluice.internal.config.Setting;
import io.sluice.internal.config.Type;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.env.Environment;

/** Reads Spring's {@code sluice.*} properties, in any of its spellings, as keys of the table. */
final class ApplicationSettings {
  private static final ConfigurationPropertyName PREFIX = ConfigurationPropertyName.of("sluice");
  private static final String SEPARATOR = "[-_.]";
  private static final String CONFIG = "config";

  /** Longest first: a variable spells {@code max_query_priority} with dots, like a name's. */
  private static final List<Form> FORMS =
      Stream.of(Setting.values())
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

  private ApplicationSettings() {}

  static ConfigSource read(Environment environment) {
    Binder binder = Binder.get(environment);
    // By their letters alone, since that is all that a variable can say of pg_default.
    Map<String, String> keys = new HashMap<>();
    Map<String, String> values = new HashMap<>();
    for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
      if (source.filter(PREFIX::isAncestorOf) instanceof IterableConfigurationPropertySource own) {
        // Kubernetes sets SLUICE_PORT and the like for any service that is called sluice.
        boolean strict = new UnboundElementsSourceFilter().apply(source);
        for (ConfigurationPropertyName name : own) {
          boolean listed = name.isNumericIndex(name.getNumberOfElements() - 1);
          ConfigurationPropertyName whole = listed ? name.getParent() : name;
          String written = written(whole);
          String key = known(written);
          if (key != null || (strict && !written.equals(CONFIG))) {
            String letters = written.replaceAll(SEPARATOR, "");
            keys.put(letters, key == null ? written : key);
            values.putIfAbsent(letters, value(binder, whole, listed));
          }
        }
      }
    }
    Map<String, String> settings = new HashMap<>();
    keys.forEach(
        (letters, key) -> settings.put(key, asMeant(key, values.getOrDefault(letters, ""))));
    return ConfigSource.ofApplication(environment.getProperty("sluice." + CONFIG), settings);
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

  private static String value(Binder binder, ConfigurationPropertyName name, boolean listed) {
    return listed
        ? String.join(",", binder.bind(name, Bindable.setOf(String.class)).orElseGet(Set::of))
        : binder.bind(name, Bindable.of(String.class)).orElseGet(String::new);
  }

  /** YAML reads a bare {@code off} as false. */
  private static String asMeant(String key, String value) {
    Key known = Key.parse(key);
    return known != null && known.setting().type() == Type.MODE && value.equals("false")
        ? "off"
        : value;
  }
}
