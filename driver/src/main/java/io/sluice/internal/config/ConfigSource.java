package io.sluice.internal.config;

import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Where settings come from: a file, a resource in a jar, or nowhere. Sources are equal when their
 * absolute paths are. Links are never resolved: a Kubernetes ConfigMap is updated by swapping one,
 * and must stay the same source, with the same queues. An application may lay values of its own
 * over any of them.
 */
public final class ConfigSource {
  /** No file: the defaults. */
  public static final ConfigSource NONE = new ConfigSource("no settings file", null, null);

  private static final String RESOURCE = "sluice.properties";
  private static final String EXTENSION = ".properties";
  private static final String APPLICATIONS = "application properties";

  /** Searching a long class path for each new connection would be slow. */
  private static final Map<ClassLoader, ConfigSource> ON_CLASS_PATH =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final String name;
  private final @Nullable Path path;
  private final @Nullable URL resource;
  private final Map<String, String> values;

  private ConfigSource(String name, @Nullable Path path, @Nullable URL resource) {
    this(name, path, resource, Map.of());
  }

  private ConfigSource(
      String name, @Nullable Path path, @Nullable URL resource, Map<String, String> values) {
    this.values = values;
    this.name = name;
    this.path = path;
    this.resource = resource;
  }

  /**
   * The file that an application names or that is found, under values that are taken as they are.
   */
  public static ConfigSource ofApplication(@Nullable String named, Map<String, String> values) {
    ConfigSource file = find(named);
    Map<String, String> sorted = new TreeMap<>();
    values.forEach((key, value) -> sorted.put(Text.lower(key), value));
    return new ConfigSource(file.name, file.path, file.resource, sorted);
  }

  public boolean isSameFileAs(ConfigSource other) {
    return name.equals(other.name);
  }

  /**
   * The first of: the file {@code named} by a connection, the system property {@code
   * sluice.config}, the variable {@code SLUICE_CONFIG}, and {@code sluice.properties} on the class
   * path. A blank name counts as none. Whether a named file exists shows when it is read.
   */
  public static ConfigSource find(@Nullable String named) {
    for (String name :
        new String[] {named, System.getProperty("sluice.config"), System.getenv("SLUICE_CONFIG")}) {
      if (name != null && !name.isBlank()) {
        try {
          return of(Path.of(name.strip()));
        } catch (InvalidPathException e) {
          return new ConfigSource(Text.printable(name), null, null);
        }
      }
    }
    ConfigSource found = onClassPath(Thread.currentThread().getContextClassLoader());
    return found.isNone() ? onClassPath(ConfigSource.class.getClassLoader()) : found;
  }

  /** A file; a relative path starts from the working directory. */
  public static ConfigSource of(Path file) {
    Path absolute = file.toAbsolutePath();
    return new ConfigSource(absolute.normalize().toString(), absolute, null);
  }

  /** Whether there are no settings at all. */
  public boolean isNone() {
    return equals(NONE);
  }

  FileSnapshot read() {
    if (path != null) {
      return FileSnapshot.read(path);
    }
    if (resource != null) {
      return FileSnapshot.read(resource);
    }
    return hasFile() ? FileSnapshot.failed(name, "is not a valid path") : FileSnapshot.empty(name);
  }

  /** The application's own values. */
  Map<String, String> values() {
    return values;
  }

  /** What a reading of the file says, with the application's values over it. */
  SettingsFile parse(FileSnapshot content) throws ConfigException {
    SettingsFile file = SettingsFile.parse(content);
    if (values.isEmpty()) {
      return file;
    }
    Map<String, String> all = new LinkedHashMap<>(file.values());
    List<String> warnings = new ArrayList<>();
    values.forEach(
        (key, value) -> {
          String hidden = all.put(key, value);
          Key known = Key.parse(key);
          if (known != null && hidden != null && !hidden.equals(value)) {
            warnings.add(file.overridden(key, known, APPLICATIONS));
          }
        });
    return new SettingsFile(toString(), all, file.problems(), warnings);
  }

  boolean hasFile() {
    return !name.equals(NONE.name);
  }

  /** Where the overlay belongs; null if the source is not a file, and so can never change. */
  @Nullable Path overlay() {
    if (path == null) {
      return null;
    }
    String file = String.valueOf(path.getFileName());
    String stem =
        file.endsWith(EXTENSION) ? file.substring(0, file.length() - EXTENSION.length()) : file;
    return path.resolveSibling(stem + ".auto" + EXTENSION);
  }

  private static ConfigSource onClassPath(@Nullable ClassLoader loader) {
    if (loader == null) {
      return NONE;
    }
    ConfigSource source = ON_CLASS_PATH.get(loader);
    if (source == null) {
      URL url = loader.getResource(RESOURCE);
      source = url == null ? NONE : ofResource(url);
      ON_CLASS_PATH.put(loader, source);
    }
    return source;
  }

  private static ConfigSource ofResource(URL url) {
    try {
      if (url.getProtocol().equals("file")) {
        return of(Path.of(url.toURI()));
      }
    } catch (URISyntaxException | IllegalArgumentException ignored) {
      // Some class loaders make URLs that are no valid URI; they can still be opened.
    }
    return new ConfigSource(url.toString(), null, url);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ConfigSource source
        && name.equals(source.name)
        && values.equals(source.values);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return values.isEmpty() ? name : (hasFile() ? name + " and " : "") + APPLICATIONS;
  }
}
