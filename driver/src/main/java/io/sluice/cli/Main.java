package io.sluice.cli;

import io.sluice.internal.config.ConfigException;
import io.sluice.internal.runtime.Log;
import java.io.IOException;
import java.sql.SQLException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The entry point. The exit code is 1 for bad settings or a failure, and 2 for bad arguments. */
@Command(
    name = "sluice",
    description = "Tries a settings file with no database, or looks into a running application.",
    subcommands = {Check.class, Explain.class, Sql.class, Console.class},
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    scope = ScopeType.INHERIT)
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Main())
            .setExpandAtFiles(false)
            .setExecutionExceptionHandler(Main::listProblems)
            .execute(args));
  }

  private static int listProblems(Exception e, CommandLine command, ParseResult unused)
      throws Exception {
    if (e instanceof ConfigException bad) {
      bad.problems().forEach(command.getErr()::println);
      return 1;
    } else if (e instanceof SQLException || e instanceof IOException) {
      command.getErr().println(Log.oneLine(String.valueOf(e.getMessage())));
      return 1;
    }
    throw e;
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"Sluice " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
