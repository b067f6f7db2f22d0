package io.sluice.internal.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariDataSource;
import io.sluice.SluiceDataSource;
import io.sluice.internal.engine.Engines;
import io.sluice.internal.jdbc.ConnectionRequest;
import io.sluice.servers.TestRedis;
import io.sluice.testing.Task;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A JVM of its own, which runs each line of its input as a statement and prints the outcome. */
final class Node implements AutoCloseable {
  /** In place of a statement: has it check a connection out of a wrapped pool, and keep that. */
  static final String HOLD = "hold";

  private final Path log = Files.createTempFile("sluice-node", ".log");
  private final Process process;
  private final PrintStream input;

  Node(List<String> launcher, String url, Timing timing, List<String> options) throws IOException {
    List<String> command = new ArrayList<>(launcher);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(options);
    command.addAll(List.of(Node.class.getName(), url));
    command.addAll(List.of("" + timing.lease(), "" + timing.beat(), "" + timing.timeout()));
    process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    input = new PrintStream(process.getOutputStream(), true, UTF_8);
  }

  void submit(String sql) {
    input.println(sql);
  }

  /** Returns the {@link #row}. No other statement of this JVM may end meanwhile. */
  String query(String sql) throws IOException {
    int seen = output().length();
    Matcher result = Pattern.compile("result (.*)\n").matcher("");
    submit(sql);
    Task.until("the other JVM ran " + sql, () -> result.reset(output()).find(seen));
    return result.group(1);
  }

  String output() throws IOException {
    return Files.readString(log);
  }

  void awaitOutput(String text) {
    Task.until("the other JVM printed " + text, () -> output().contains(text));
  }

  /** What its wall clock read when it had connected. */
  Instant clock() throws IOException {
    awaitOutput("clock ");
    return Instant.parse(output().replaceFirst("(?s).*clock (\\S+).*", "$1"));
  }

  void signal(String name) throws IOException {
    TestRedis.signal(process.toHandle(), name);
  }

  /** Lets it end by itself. */
  void exit() {
    input.close();
    process.onExit().join();
  }

  void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() throws IOException {
    kill();
    Files.delete(log);
  }

  public static void main(String[] args) throws IOException {
    Timing timing =
        new Timing(Duration.parse(args[1]), Duration.parse(args[2]), Duration.parse(args[3]));
    try (Connection ignored = connect(args[0], timing)) {
      System.out.println("clock " + Instant.now());
      BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      lines
          .lines()
          .forEach(
              sql ->
                  new Thread(sql.equals(HOLD) ? () -> hold(args[0]) : () -> run(args[0], sql))
                      .start());
    } catch (SQLException e) {
      System.out.println(e.getSQLState() + " " + e.getMessage());
    }
  }

  private static Connection connect(String url, Timing timing) throws SQLException {
    Engines.open(new ConnectionRequest(url, null).options().source(), timing);
    return DriverManager.getConnection(url);
  }

  /** The columns of the first row, if there is one. */
  static String row(Connection connection, String sql) throws SQLException {
    List<String> columns = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.execute(sql) ? statement.getResultSet() : null) {
      if (rows != null && rows.next()) {
        for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
          columns.add(rows.getString(i));
        }
      }
    }
    return String.join(" ", columns);
  }

  private static void hold(String url) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(1);
    try {
      SluiceDataSource.wrap(pool).getConnection();
      System.out.println("holding");
    } catch (SQLException e) {
      System.out.println(e.getSQLState() + " " + e.getMessage());
    }
  }

  private static void run(String url, String sql) {
    try (Connection connection = DriverManager.getConnection(url)) {
      System.out.println("result " + row(connection, sql));
    } catch (SQLException e) {
      System.out.println(e.getSQLState() + " " + e.getMessage());
    }
  }
}
