package io.sluice.internal.cluster;

import static io.sluice.internal.cluster.Fleet.awaitShown;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.internal.config.TestSettings;
import io.sluice.servers.TestRedis;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import java.io.File;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConnectingTest {
  private static final String[] ONE = {"queue.q.scope=cluster", "queue.q.active_statements=1"};

  private final Fleet fleet = new Fleet();

  ConnectingTest() throws Exception {}

  @AfterEach
  void close() throws Exception {
    fleet.close();
  }

  @Test
  void aUserWithOnlyTheDocumentedRightsLogsInAndThePasswordIsNeverShown() throws Exception {
    fleet.redis.start();
    String page = Files.readString(Path.of("..", "docs", "cluster.md"));
    int start = page.indexOf("ACL SETUSER");
    String command = page.substring(start, page.indexOf("```", start));
    fleet.redis.cli(
        command.replace("PASSWORD", "hunter@2").replace("shop", "sluice").split("\\s+"));
    for (String refused : List.of("flushall", "flushdb", "keys *", "scan 0", "script flush")) {
      assertThat(fleet.redis.cli(("acl dryrun app " + refused).split(" ")))
          .contains("no permissions");
    }
    fleet.redis.cli("acl", "setuser", "default", ">admin");
    fleet.reachRedisAt("redis://app:hunter%402@127.0.0.1:" + fleet.redis.port() + "/3");
    Pod pod = fleet.pod(ONE);
    pod.query("SET GLOBAL sluice.queue.q.max_queued = 1");
    Rig.Gate gate = fleet.gate();
    pod.submit(gate.sql);
    Task<String> waiter = pod.submit(gate.sql);

    assertThat(pod.show("cluster_running")).isEqualTo("1");
    gate.open();
    assertThat(waiter.result()).isNotNull();
    assertThat(pod.show("scope")).isEqualTo("cluster");
    assertThat(fleet.redis.cli("--no-auth-warning", "--pass", "admin", "acl", "log"))
        .doesNotContain("app");
    assertThat(pod.query("SHOW sluice.cluster.redis"))
        .isEqualTo("redis://***@127.0.0.1:" + fleet.redis.port() + "/3");
    assertThat(pod.engine.router().settings().toString()).doesNotContain("hunter");
  }

  @Test
  void tlsChecksTheServersNameAndAFailureLogsNoPassword(@TempDir Path folder) throws Exception {
    String make =
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert"
            + " -subj /CN=redis -addext subjectAltName=DNS:localhost";
    assertThat(new ProcessBuilder(make.split(" ")).directory(folder.toFile()).start().waitFor())
        .isZero();
    KeyStore trusted = KeyStore.getInstance("JKS");
    trusted.load(null, null);
    try (InputStream in = Files.newInputStream(folder.resolve("cert"));
        OutputStream out = Files.newOutputStream(folder.resolve("trust"))) {
      trusted.setCertificateEntry(
          "redis", CertificateFactory.getInstance("X.509").generateCertificate(in));
      trusted.store(out, new char[0]);
    }
    int port = TestRedis.freePort();
    String options =
        "--tls-port %d --tls-cert-file %s/cert --tls-key-file %<s/key --tls-auth-clients no"
            + " --requirepass hunter2";
    fleet.redis.start(options.formatted(port, folder).split(" "));
    List<String> trust = List.of("-Djavax.net.ssl.trustStore=" + folder.resolve("trust"));
    fleet.reachRedisAt("rediss://:hunter2@localhost:" + port);
    Node right = fleet.node(Fleet.PATIENT, trust, ONE);
    fleet.reachRedisAt("rediss://:hunter2@127.0.0.1:" + port);
    Node wrongName = fleet.node(Fleet.PATIENT, trust, ONE);
    fleet.reachRedisAt("redis://:hunter2@127.0.0.1:" + fleet.redis.port());
    Pod plain = fleet.pod(ONE);

    right.submit(fleet.gate().sql);
    awaitShown(plain, "cluster_running", 1);
    wrongName.awaitOutput("degraded");
    assertThat(wrongName.output()).contains("subject alternative names").doesNotContain("hunter2");
  }

  @Test
  void aWrongPasswordDegrades() throws Exception {
    fleet.redis.start("--requirepass", "right");
    fleet.reachRedisAt("redis://:hunter2@127.0.0.1:" + fleet.redis.port());
    Pod pod = fleet.pod(ONE);

    assertThat(pod.show("scope")).isEqualTo("degraded");
    assertThatThrownBy(() -> pod.query("SET GLOBAL sluice.queue.q.max_queued = 1"))
        .hasMessageContaining("redis://***@")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void anyNodeOfARedisClusterLeadsToTheOneThatHasTheKeysAndMayThenFail() throws Exception {
    try (TestRedis owner = new TestRedis()) {
      String bus = "" + TestRedis.freePort();
      owner.start("--cluster-enabled", "yes", "--cluster-port", bus);
      fleet.redis.start("--cluster-enabled", "yes", "--cluster-port", "" + TestRedis.freePort());
      owner.cli("cluster", "addslotsrange", "0", "16383");
      fleet.redis.cli("cluster", "meet", "127.0.0.1", "" + owner.port(), bus);
      for (TestRedis node : List.of(owner, fleet.redis)) {
        Task.until("it formed", () -> node.cli("cluster", "info").contains("cluster_state:ok"));
      }
      Pod a = fleet.pod(ONE);
      Pod b = fleet.pod(ONE);
      Rig.Gate gate = fleet.gate();
      a.submit(gate.sql);
      Task<String> waiter = b.submit(gate.sql);

      assertThat(a.show("cluster_waiting")).isEqualTo("1");
      gate.open();
      assertThat(waiter.result()).isNotNull();

      fleet.redis.kill();
      owner.cli("client", "kill", "type", "normal");
      Task.until(
          "both came back",
          () -> owner.cli("client", "list", "type", "normal").lines().count() == 3);
      awaitShown(a, "scope", "cluster");
    }
  }

  @Test
  void aJvmStartsThroughTheFirstOfSeveralNodesThatAnswers() throws Exception {
    try (TestRedis second = new TestRedis().start()) {
      fleet.reachRedisAt(fleet.redis.uri() + ",127.0.0.1:" + second.port() + "/2");

      assertThat(fleet.pod(ONE).show("scope")).isEqualTo("cluster");
    }
  }

  /**
   * The options of a JVM that has these of the jars which the build fetches, and no other Jedis.
   */
  private static List<String> withJedis(String... versions) {
    Stream<String> others =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> !entry.contains("jedis"));
    List<String> jars = Stream.of(versions).map("target/jedis/jedis-%s.jar"::formatted).toList();
    assertThat(jars).allMatch(jar -> Files.exists(Path.of(jar)));
    return List.of(
        "-cp",
        Stream.concat(jars.stream(), others).collect(Collectors.joining(File.pathSeparator)));
  }

  @Test
  void withoutTheClientLibraryOrWithAnOldOneTheErrorNamesTheDependency() throws Exception {
    for (List<String> options : List.of(withJedis(), withJedis("5.2.0"))) {
      Node node = fleet.node(Fleet.PATIENT, options, ONE);
      node.exit();

      assertThat(node.output()).startsWith("08001").contains("Jedis 6", "redis.clients:jedis");
    }
  }

  @Test
  void theOldestSupportedClientSharesLimitsAndReconnects() throws Exception {
    fleet.redis.start();
    Node old = fleet.node(Fleet.PATIENT, withJedis("6.0.0"), ONE);
    Pod pod = fleet.pod(ONE);
    Rig.Gate gate = fleet.gate();
    pod.submit(gate.sql);
    old.submit("select 7 from pg_class");
    awaitShown(pod, "cluster_waiting", 1);
    gate.open();
    old.awaitOutput("result 7");

    fleet.redis.kill();
    old.awaitOutput("degraded");
    fleet.redis.start();
    Task.until("both joined", () -> fleet.redis.cli("zcard", "{sluice}:sluice1:jvms").equals("2"));
  }

  @Test
  void aBadUriIsRefusedWithoutBeingQuoted() {
    for (String uri :
        List.of(
            "http://:hunter2@host",
            "redis://hunter2@host",
            "redis://:hunter2 @host",
            "redis://:a/hunter2@host",
            "redis://:a@hunter2@host",
            "redis://host?password=hunter2",
            "redis:hunter2")) {
      assertThatThrownBy(() -> TestSettings.of(Map.of("cluster.redis", uri)))
          .hasMessageContaining("cluster.redis: bad value")
          .hasMessageNotContaining("hunter2");
    }
  }

  @Test
  void aSharedScopeNeedsARedis() {
    assertThatThrownBy(() -> TestSettings.of(Map.of("database.scope", "cluster")))
        .hasMessageContaining("database.scope: cluster needs cluster.redis");
  }
}
