package io.sluice.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "console",
    description = "Serves the console of a running JVM to this machine, until it is interrupted.")
final class Console implements Callable<Integer> {
  @Parameters(paramLabel = "PID", description = "The JVM's process id.")
  long pid;

  @Option(names = "--port", description = "The port on 127.0.0.1. By default, any that is free.")
  int port;

  @Override
  public Integer call() throws IOException, InterruptedException {
    try (RunningJvm jvm = RunningJvm.attach(pid);
        ConsoleServer server = new ConsoleServer(jvm, port)) {
      System.out.println("The console of process " + pid + " is at " + server.url());
      Thread.currentThread().join();
    }
    return 0;
  }
}
