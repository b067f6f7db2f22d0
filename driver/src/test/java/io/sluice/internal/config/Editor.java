package io.sluice.internal.config;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Another process, which prints its source and then creates queues, printing each one's number. */
final class Editor {
  private Editor() {}

  static ProcessBuilder process(String prefix, int queues, String... jvmOptions) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of(jvmOptions));
    command.addAll(
        List.of(
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            Editor.class.getName(),
            prefix,
            "" + queues));
    return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD);
  }

  public static void main(String[] args) throws ConfigException {
    ConfigSource source = ConfigSource.find(null);
    SettingsStore store = new SettingsStore(source);
    System.out.println(source);
    for (int i = 0; i < Integer.parseInt(args[1]); i++) {
      store.change(Map.of("queue." + args[0] + i + ".active_statements", "1"));
      System.out.println(i);
    }
  }
}
