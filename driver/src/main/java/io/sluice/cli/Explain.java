package io.sluice.cli;

import static io.sluice.internal.sql.Values.UNSET;

import io.sluice.api.Workload;
import io.sluice.internal.admin.Admin;
import io.sluice.internal.config.ConfigException;
import io.sluice.internal.config.DialectName;
import io.sluice.internal.config.Settings;
import io.sluice.internal.config.Type;
import io.sluice.internal.dialect.Dialects;
import io.sluice.internal.routing.SessionSettings;
import io.sluice.internal.sql.Lexicon;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "explain", description = "Tells which queue a statement would go to, and why.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class Explain implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Mixin final SettingsArgument argument = new SettingsArgument();

  @Parameters(
      index = "1",
      paramLabel = "SQL",
      description = "The statement. Put -- before one that starts with a dash.")
  String sql;

  @Option(names = "--user", paramLabel = "NAME", description = "The database user.")
  String user = "";

  @Option(names = "--application", paramLabel = "NAME", description = "The ApplicationName.")
  @Nullable String application;

  @Option(names = "--tag", paramLabel = "TAG", description = "The Workload's tag.")
  @Nullable String tag;

  @Option(names = "--tenant", paramLabel = "NAME", description = "The Workload's tenant.")
  @Nullable String tenant;

  @Option(names = "--queue", paramLabel = "NAME", description = "The Workload's queue.")
  @Nullable String queue;

  @Option(
      names = "--dialect",
      paramLabel = "NAME",
      description =
          "Whose quotes and comments the SQL has: "
              + DialectName.CHOICES
              + ". The default is the file's dialect, else generic.")
  @Nullable String dialect;

  @Override
  public Integer call() throws ConfigException {
    Settings settings = argument.read();
    SessionSettings who =
        new SessionSettings(user.toLowerCase(Locale.ROOT), application, null, UNSET, UNSET, UNSET);
    Workload workload = tag == null ? Workload.current() : Workload.current().withTag(tag);
    workload = tenant == null ? workload : workload.withTenant(tenant);
    workload = queue == null ? workload : workload.withQueue(queue);
    System.out.print(Admin.explain(settings, lexicon(settings), sql, who, workload).asText());
    return 0;
  }

  private Lexicon lexicon(Settings settings) {
    DialectName ofFile = Objects.requireNonNullElse(settings.dialect(), DialectName.GENERIC);
    try {
      return Dialects.named(dialect == null ? ofFile : Type.DIALECT.parse(dialect)).lexicon();
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), "--dialect: " + e.getMessage());
    }
  }
}
