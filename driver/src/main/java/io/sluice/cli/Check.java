package io.sluice.cli;

import io.sluice.internal.config.ConfigException;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.config.Rule;
import io.sluice.internal.config.Settings;
import io.sluice.internal.dialect.Dialects;
import io.sluice.internal.engine.Database;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "check",
    description = "Lists every problem in a settings file, and exits with 1 if there is one.")
final class Check implements Callable<Integer> {
  @Mixin final SettingsArgument argument = new SettingsArgument();

  @Override
  public Integer call() throws ConfigException {
    Settings settings = argument.read();
    if (settings.dialect() != null) {
      List<String> problems =
          Database.problemsWith(
              Dialects.named(settings.dialect()), settings, ConfigSource.of(argument.file));
      if (!problems.isEmpty()) {
        problems.forEach(System.err::println);
        return 1;
      }
    }
    settings.warnings().forEach(warning -> System.err.println("warning: " + warning));
    // An application starts with such a rule, but its author cannot have meant it.
    if (settings.rules().stream()
        .anyMatch(rule -> Rule.whyNoShapeMatches(rule.sqlLike()) != null)) {
      System.err.println(argument.file + " has a rule that looks for what shapes leave out");
      return 1;
    }
    System.out.println(
        argument.file
            + " is valid (queues: %d, roles: %d, rules: %d)"
                .formatted(
                    settings.queues().size(), settings.roles().size(), settings.rules().size()));
    return 0;
  }
}
