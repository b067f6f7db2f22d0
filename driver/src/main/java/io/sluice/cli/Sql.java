package io.sluice.cli;

import io.sluice.internal.admin.Answer;
import java.io.IOException;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "sql", description = "Runs Sluice's own SQL in a running JVM.")
final class Sql implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "PID", description = "The JVM's process id.")
  long pid;

  @Parameters(index = "1", paramLabel = "SQL", description = "Such as: SHOW QUEUE STATISTICS")
  String sql = "";

  @Option(names = "--settings", description = "The set of queues, if the JVM has several.")
  @Nullable String settings;

  @Override
  public Integer call() throws IOException, SQLException {
    try (RunningJvm jvm = RunningJvm.attach(pid)) {
      System.out.print(
          jvm.query(settings, sql, null).stream()
              .map(Answer::asText)
              .collect(Collectors.joining("\n")));
    }
    return 0;
  }
}
