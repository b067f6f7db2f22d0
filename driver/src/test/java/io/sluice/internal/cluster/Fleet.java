package io.sluice.internal.cluster;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.config.Settings;
import io.sluice.internal.config.TestSettings;
import io.sluice.internal.engine.Engines;
import io.sluice.servers.Server;
import io.sluice.servers.TestRedis;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** One PostgreSQL database, one Redis, and the members of a cluster on them. */
final class Fleet implements AutoCloseable {
  /** So patient that a loaded machine never passes for a fault. */
  static final Timing PATIENT =
      new Timing(Duration.ofSeconds(60), Duration.ofMillis(100), Duration.ofSeconds(20));

  final TestRedis redis = new TestRedis();
  final Rig rig = new Rig(Server.POSTGRESQL, Way.URL, "#");
  private Timing timing = PATIENT;
  private final Connection observer = rig.database.connect();
  private final Deque<AutoCloseable> members = new ArrayDeque<>();
  private final List<Rig.Gate> gates = new ArrayList<>();
  private String uri = redis.uri();

  Fleet() throws IOException, SQLException {}

  /** For the members that this JVM starts from now on. */
  void use(Timing other) {
    timing = other;
  }

  void reachRedisAt(String other) {
    uri = other;
  }

  /** A settings file of its own, and so a member of its own. Statements go to the queue q. */
  Path settings(String... lines) throws IOException, SQLException {
    List<String> all = new ArrayList<>(List.of(lines));
    all.add("cluster.redis = " + uri);
    all.add("default_queue = q");
    all.add("superusers = " + Rig.query(observer, "select current_user"));
    return Files.write(Files.createTempFile(rig.settings.getParent(), "pod", ".properties"), all);
  }

  /** A member in this JVM. */
  Pod pod(String... lines) throws IOException, SQLException {
    return pooled(0, lines);
  }

  Pod pooled(int size, String... lines) throws IOException, SQLException {
    Path settings = settings(lines);
    Engines.open(ConfigSource.of(settings), timing);
    return keep(new Pod(rig.database, settings, size));
  }

  /** A member with no engine, once it has joined. */
  Member member() throws IOException, SQLException {
    Settings settings = TestSettings.of(Map.of("cluster.redis", uri));
    Member.Host deaf =
        new Member.Host() {
          @Override
          public byte[] answer(String request) {
            return new byte[0];
          }

          @Override
          public void heard() {}

          @Override
          public void degraded(String why) {}

          @Override
          public void recovered() {}
        };
    Member member = new Member(settings.cluster(), timing, deaf, null);
    keep(member::leave);
    member.awaitFirstContact();
    return member;
  }

  /** A member in a JVM of its own. */
  Node node(Timing own, List<String> options, String... lines) throws IOException, SQLException {
    return keep(new Node(List.of(), rig.database.sluiceUrl(settings(lines)), own, options));
  }

  /** A member in a JVM whose wall clock is off by an offset such as +5h. */
  Node skewed(String offset, String... lines) throws IOException, SQLException {
    Process lookUp = new ProcessBuilder("sh", "-c", "command -v faketime").start();
    assumeTrue(lookUp.onExit().join().exitValue() == 0, "faketime is not installed");
    // The monotonic clock, by which a JVM times its waits, is left alone.
    String launcher =
        "env FAKETIME_FORCE_MONOTONIC_FIX=0 faketime -m --exclude-monotonic -f " + offset;
    String url = rig.database.sluiceUrl(settings(lines));
    return keep(new Node(List.of(launcher.split(" ")), url, PATIENT, List.of()));
  }

  private <T extends AutoCloseable> T keep(T member) {
    members.push(member);
    return member;
  }

  Rig.Gate gate() throws SQLException {
    Rig.Gate gate = rig.gate();
    gates.add(gate);
    return gate;
  }

  /** How many statements PostgreSQL itself shows as held at this gate. */
  long running(Rig.Gate gate) throws SQLException {
    return Long.parseLong(
        Rig.query(
            observer,
            "select count(*) from pg_stat_activity where datname = current_database() and"
                + " state = 'active' and pid <> pg_backend_pid() and query like '%"
                + gate.call
                + "%'"));
  }

  void awaitRunning(Rig.Gate gate, long count) {
    Task.until("PostgreSQL ran " + count + " of " + gate.call, () -> running(gate) == count);
  }

  static void awaitShown(Pod pod, String column, Object value) {
    Task.until(column + " was " + value, () -> Objects.equals(pod.show(column), "" + value));
  }

  @Override
  public void close() throws Exception {
    try (redis;
        rig;
        observer) {
      for (Rig.Gate gate : gates) {
        gate.open();
      }
      for (AutoCloseable member : members) {
        member.close();
      }
    }
  }
}
