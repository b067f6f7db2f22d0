package io.sluice.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

/** Sluice's settings in a file that is removed when the JVM exits. */
public record SettingsFile(Path path) {
  public static SettingsFile of(String settings) throws IOException {
    Path path = Files.writeString(Files.createTempFile("sluice-bench", ".properties"), settings);
    path.toFile().deleteOnExit();
    return new SettingsFile(path);
  }

  /** A default queue with the given limit. */
  static String limitedQueue(int limit) {
    return "default_queue = app\nqueue.app.active_statements = " + limit + "\n";
  }

  public static String sluiceUrl(String url) {
    return "jdbc:sluice:" + url.substring("jdbc:".length());
  }

  Properties connectionProperties() {
    Properties properties = new Properties();
    properties.setProperty("sluice.config", path.toString());
    return properties;
  }
}
