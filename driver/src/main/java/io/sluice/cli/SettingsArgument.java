package io.sluice.cli;

import io.sluice.internal.config.ConfigException;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.config.Settings;
import io.sluice.internal.config.SettingsStore;
import java.nio.file.Path;
import picocli.CommandLine.Parameters;

/** The file that each command takes first. */
@SuppressWarnings("NullAway.Init") // picocli sets it.
final class SettingsArgument {
  @Parameters(
      index = "0",
      paramLabel = "FILE",
      description = "The settings file. An overlay beside it is read too.")
  Path file;

  Settings read() throws ConfigException {
    return new SettingsStore(ConfigSource.of(file)).current();
  }
}
