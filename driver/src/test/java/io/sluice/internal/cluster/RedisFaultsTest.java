package io.sluice.internal.cluster;

import static io.sluice.internal.cluster.Fleet.awaitShown;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.micrometer.SluiceMetrics;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RedisFaultsTest {
  private static final String QUICK = "select 7 from pg_class";
  private static final Duration BEAT = Fleet.PATIENT.beat();
  private static final Timing SHORT_LEASE =
      new Timing(Duration.ofSeconds(3), BEAT, Fleet.PATIENT.timeout());
  private static final Timing SHORT_TIMEOUT =
      new Timing(Fleet.PATIENT.lease(), BEAT, Duration.ofSeconds(2));

  private final Fleet fleet = new Fleet();

  RedisFaultsTest() throws Exception {}

  private static String[] limit(int statements) {
    return new String[] {"queue.q.scope=cluster", "queue.q.active_statements=" + statements};
  }

  @AfterEach
  void close() throws Exception {
    fleet.close();
  }

  @Test
  void theSlotOfAKilledJvmReturnsAndItsWaitersTakeNone() throws Exception {
    fleet.redis.start();
    Node doomed = fleet.node(SHORT_LEASE, List.of(), limit(1));
    Pod pod = fleet.pod(limit(1));
    Rig.Gate its = fleet.gate();
    Rig.Gate mine = fleet.gate();
    doomed.submit(its.sql);
    doomed.submit(its.sql);
    awaitShown(pod, "cluster_waiting", 1);
    pod.submit(mine.sql);
    assertThat(fleet.running(mine)).isZero();

    doomed.kill();

    fleet.awaitRunning(mine, 1);
    assertThat(List.of(pod.show("jvms"), pod.show("cluster_running"), pod.show("cluster_waiting")))
        .containsExactly("1", "1", "0");
  }

  @Test
  void aJvmPausedPastItsLeaseIsCountedAgainAndIgnoresAStaleGrant() throws Exception {
    fleet.redis.start();
    Node sleeper = fleet.node(SHORT_LEASE, List.of(), limit(2));
    Pod pod = fleet.pod(limit(2));
    Rig.Gate running = fleet.gate();
    Rig.Gate brief = fleet.gate();
    Rig.Gate waiting = fleet.gate();
    Rig.Gate mine = fleet.gate();
    sleeper.submit(running.sql);
    fleet.awaitRunning(running, 1);
    pod.submit(brief.sql);
    sleeper.submit(waiting.sql);
    awaitShown(pod, "cluster_waiting", 1);

    sleeper.signal("STOP");
    brief.open();
    pod.submit(mine.sql);
    fleet.awaitRunning(mine, 1);
    sleeper.signal("CONT");

    awaitShown(pod, "cluster_running", 2);
    awaitShown(pod, "cluster_waiting", 1);
    assertThat(fleet.running(waiting)).isZero();
    mine.open();
    fleet.awaitRunning(waiting, 1);
  }

  @Test
  void withoutRedisEachJvmKeepsToItsShareAndAnEmptyRedisLearnsTheCounts() throws Exception {
    fleet.redis.start();
    Node other = fleet.node(Fleet.PATIENT, List.of(), limit(4));
    Pod pod = fleet.pod(limit(4));
    Rig.Gate its = fleet.gate();
    Rig.Gate mine = fleet.gate();
    other.submit(its.sql);
    fleet.awaitRunning(its, 1);
    awaitShown(pod, "jvms", 2);

    fleet.redis.kill();
    awaitShown(pod, "scope", "degraded");
    other.awaitOutput("degraded: this JVM keeps to 1/2");
    for (int i = 0; i < 5; i++) {
      pod.submit(mine.sql);
    }
    fleet.awaitRunning(mine, 2);
    assertThat(pod.waitingFor()).hasSize(3);

    fleet.redis.start();
    awaitShown(pod, "cluster_waiting", 2);
    fleet.awaitRunning(mine, 3);
    assertThat(pod.show("cluster_running")).isEqualTo("4");
    its.open();
    fleet.awaitRunning(mine, 4);
  }

  @Test
  void aLeaseFromBeforeAnOutageDoesNotCountAsAJvmThatIsBack() throws Exception {
    fleet.redis.start();
    Node late = fleet.node(Fleet.PATIENT, List.of(), limit(2));
    Pod pod = fleet.pod(limit(2));
    Rig.Gate its = fleet.gate();
    Rig.Gate mine = fleet.gate();
    late.awaitOutput("clock");
    awaitShown(pod, "jvms", 2);
    fleet.redis.cli("save");
    fleet.redis.kill();
    awaitShown(pod, "scope", "degraded");
    late.submit(its.sql);
    fleet.awaitRunning(its, 1);
    late.signal("STOP");
    pod.submit(mine.sql);
    pod.submit(mine.sql);

    fleet.redis.start();
    for (int renewal = 0; renewal < 2; renewal++) {
      String before = leases();
      Task.until("a lease was renewed", () -> !leases().equals(before));
    }

    assertThat(fleet.redis.cli("zcard", "{sluice}:sluice1:jvms")).isEqualTo("2");
    assertThat(pod.show("scope")).isEqualTo("degraded");
    late.signal("CONT");
    awaitShown(pod, "cluster_waiting", 1);
    assertThat(pod.show("cluster_running")).isEqualTo("2");
    fleet.awaitRunning(mine, 1);
  }

  @Test
  void thoseThatAreBackShareOnlyTheirOwnPartsUntilTheLastIs() throws Exception {
    fleet.redis.start();
    Node late = fleet.node(Fleet.PATIENT, List.of(), limit(3));
    Pod a = fleet.pod(limit(3));
    Pod b = fleet.pod(limit(3));
    Rig.Gate before = fleet.gate();
    Rig.Gate after = fleet.gate();
    a.submit(before.sql);
    a.submit(before.sql);
    awaitShown(a, "jvms", 3);
    awaitShown(b, "jvms", 3);
    late.signal("STOP");
    fleet.redis.kill();
    awaitShown(b, "scope", "degraded");

    fleet.redis.start();
    // A heartbeat after the join replaces half a lease with a whole one.
    Task.until("two were back", () -> leasesOfOver(Duration.ofSeconds(45)) == 2);
    b.submit(after.sql);

    // Its own share is free, and so is the limit, but the third place is the late JVM's.
    Task.until("it waited", () -> b.waitingFor().equals(List.of("active_statements")));
    before.open();
    fleet.awaitRunning(after, 1);
    b.submit(after.sql);
    fleet.awaitRunning(after, 2);
    b.submit(after.sql);
    assertThat(b.show("scope")).isEqualTo("degraded");
    assertThat(fleet.running(after)).isEqualTo(2);
    late.signal("CONT");
    fleet.awaitRunning(after, 3);
  }

  private int leasesOfOver(Duration time) throws Exception {
    long now = Long.parseLong(fleet.redis.cli("time").lines().findFirst().orElseThrow());
    String micros = (now + time.toSeconds()) + "000000";
    return Integer.parseInt(fleet.redis.cli("zcount", "{sluice}:sluice1:jvms", micros, "+inf"));
  }

  private String leases() throws Exception {
    return fleet.redis.cli("zrange", "{sluice}:sluice1:jvms", "0", "-1", "withscores");
  }

  @Test
  void clocksThatAreHoursOffChangeNeitherLeasesNorTheOrder() throws Exception {
    fleet.redis.start();
    Node ahead = fleet.skewed("+5h", limit(1));
    Node behind = fleet.skewed("-5h", limit(1));
    Pod pod = fleet.pod(limit(1));
    assertThat(ahead.clock()).isAfter(Instant.now().plus(Duration.ofHours(4)));
    assertThat(behind.clock()).isBefore(Instant.now().minus(Duration.ofHours(4)));
    List<Rig.Gate> gates = List.of(fleet.gate(), fleet.gate(), fleet.gate(), fleet.gate());
    behind.submit(gates.get(0).sql);
    fleet.awaitRunning(gates.get(0), 1);
    ahead.submit(gates.get(1).sql);
    awaitShown(pod, "cluster_waiting", 1);
    pod.submit(gates.get(2).sql);
    behind.submit(gates.get(3).sql);
    awaitShown(pod, "cluster_waiting", 3);

    assertThat(pod.show("jvms")).isEqualTo("3");
    for (Rig.Gate turn : gates) {
      fleet.awaitRunning(turn, 1);
      for (Rig.Gate later : gates.subList(gates.indexOf(turn) + 1, gates.size())) {
        assertThat(fleet.running(later)).isZero();
      }
      turn.open();
    }
    // Killed, faketime would leave its shared memory behind.
    ahead.exit();
    behind.exit();
  }

  @Test
  void aHungRedisHoldsUpOneStatementBrieflyAndNoneForGood() throws Exception {
    fleet.redis.start();
    fleet.use(SHORT_TIMEOUT);
    Pod a = fleet.pod(limit(2));
    Pod b = fleet.pod(limit(2));
    awaitShown(a, "jvms", 2);
    Rig.Gate first = fleet.gate();
    Rig.Gate second = fleet.gate();
    a.submit(first.sql);
    a.submit(first.sql);
    b.submit(second.sql);

    fleet.redis.signal("STOP");
    b.submit(second.sql);
    fleet.awaitRunning(second, 1);
    assertThat(b.show("scope")).isEqualTo("degraded");
    Task.until("one waited for the share", () -> b.waitingFor().size() == 1);

    fleet.redis.signal("CONT");
    awaitShown(b, "cluster_running", 3);
    first.open();
    fleet.awaitRunning(second, 2);
    second.open();
    awaitShown(a, "cluster_running", 0);
  }

  @Test
  void startUpSucceedsWithoutRedisAndTheLimitBindsUntilItComes() throws Exception {
    fleet.use(SHORT_TIMEOUT);
    Pod pod = fleet.pod(limit(1));
    Rig.Gate gate = fleet.gate();
    pod.submit(gate.sql);
    pod.submit(gate.sql);
    fleet.awaitRunning(gate, 1);
    assertThat(pod.show("scope")).isEqualTo("degraded");
    SimpleMeterRegistry meters = new SimpleMeterRegistry();
    try (SluiceMetrics metrics = new SluiceMetrics()) {
      metrics.bindTo(meters);
      Task.until("it was metered", () -> meters.get("sluice.cluster.degraded").gauge().value() > 0);
    }

    fleet.redis.start();

    awaitShown(pod, "cluster_waiting", 1);
    assertThat(pod.show("cluster_running")).isEqualTo("1");
    assertThat(fleet.running(gate)).isOne();
  }

  @Test
  void aGrantThatIsLostWithItsConnectionIsMadeAgain() throws Exception {
    fleet.redis.start();
    Pod a = fleet.pod(limit(1));
    Pod b = fleet.pod(limit(1));
    Rig.Gate gate = fleet.gate();
    a.submit(gate.sql);
    Task<String> waiter = b.submit("select count(*) from pg_class");

    fleet.redis.cli("client", "kill", "type", "pubsub");
    fleet.redis.cli("script", "flush");
    gate.open();

    assertThat(waiter.result()).isNotNull();
    awaitShown(b, "cluster_running", 0);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"claims", "counts", "jvms", "lanes", "waiting", "lanes waiting", "claims counts"})
  void aLostKeyLetsNobodyPastTheLimitAndStrandsNoWaiter(String lost) throws Exception {
    fleet.redis.start();
    fleet.use(new Timing(Fleet.PATIENT.lease(), Duration.ofSeconds(1), Fleet.PATIENT.timeout()));
    Pod holder = fleet.pod(limit(2));
    Pod other = fleet.pod(limit(2));
    Rig.Gate gate = fleet.gate();
    holder.submit(gate.sql);
    holder.submit(gate.sql);
    Task<String> early = other.submit(QUICK);
    awaitShown(other, "jvms", 2);

    fleet.redis.cli(("del " + lost.replaceAll("\\w+", "{sluice}:sluice1:$0")).split(" "));
    Task<String> late = other.submit(QUICK);

    awaitShown(other, "cluster_running", 2);
    awaitShown(other, "cluster_waiting", 2);
    assertThat(List.of(early, late)).noneMatch(Task::isDone);
    gate.open();
    assertThat(List.of(early.result(), late.result())).containsOnly("7");
    awaitShown(other, "cluster_running", 0);
    assertThat(other.show("cluster_waiting")).isEqualTo("0");
  }

  @Test
  void lostSettingsAreStoredAgain() throws Exception {
    fleet.redis.start();
    fleet.pod(limit(1)).query("SET GLOBAL sluice.queue.q.max_queued = 3");

    fleet.redis.cli("del", "{sluice}:sluice1:settings");

    awaitShown(fleet.pod(limit(1)), "max_queued", 3);
  }

  @Test
  void aWaiterDoesNotStartOnItsShareTheMomentThatRedisTurnsReadOnly() throws Exception {
    fleet.redis.start();
    fleet.use(new Timing(Fleet.PATIENT.lease(), Duration.ofSeconds(3), Fleet.PATIENT.timeout()));
    Pod holder = fleet.pod(limit(2));
    Pod other = fleet.pod(limit(2));
    Rig.Gate gate = fleet.gate();
    holder.submit(gate.sql);
    holder.submit(gate.sql);
    Task<String> waiter = other.submit(QUICK);

    try (ServerSocket master = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      fleet.redis.cli("replicaof", "127.0.0.1", "" + master.getLocalPort());
      awaitShown(other, "scope", "degraded");

      assertThat(other.waitingFor()).containsExactly("active_statements");
      gate.open();
      assertThat(waiter.result()).isEqualTo("7");
    }
  }

  @Test
  void aSubscriptionThatFallsSilentHoldsUpNoWaiter() throws Exception {
    fleet.redis.start();
    Pod holder = fleet.pod(limit(1));
    try (Muffler muffler = new Muffler(fleet.redis.port())) {
      fleet.reachRedisAt(muffler.uri());
      fleet.use(new Timing(Duration.ofMinutes(10), BEAT, Duration.ofSeconds(2)));
      Pod other = fleet.pod(limit(1));
      Rig.Gate gate = fleet.gate();
      holder.submit(gate.sql);
      Task<String> waiter = other.submit(QUICK);

      muffler.silenceSubscriptions();
      gate.open();

      assertThat(waiter.result()).isEqualTo("7");
      Task.until("it subscribed again", muffler::hasSubscription);
    }
  }

  @Test
  void aJvmThatExitsHasGivenItsSlotBack() throws Exception {
    fleet.redis.start();
    Node brief = fleet.node(Fleet.PATIENT, List.of(), limit(1));
    brief.submit("select 7 from pg_class");
    brief.exit();

    assertThat(brief.output()).contains("result 7");
    assertThat(fleet.pod(limit(1)).show("cluster_running")).isEqualTo("0");
  }

  @Test
  void aMemberThatIsNoLongerUsedHangsUpAndItsKeysExpire() throws Exception {
    fleet.redis.start();
    Pod pod = fleet.pod(limit(1));
    Rig.Gate gate = fleet.gate();
    pod.submit(gate.sql);
    pod.submit(gate.sql);
    List<String> keys = fleet.redis.cli("keys", "*").lines().toList();
    assertThat(keys).hasSize(5).allMatch(key -> key.startsWith("{sluice}:sluice1:"));
    for (String key : keys) {
      assertThat(Long.parseLong(fleet.redis.cli("pttl", key))).isPositive();
    }

    gate.open();
    pod.close();

    Task.until("it hung up", () -> fleet.redis.cli("client", "list").lines().count() == 1);
    assertThat(fleet.redis.cli("zcard", "{sluice}:sluice1:jvms")).isEqualTo("0");
    pod.query("select count(*) from pg_class");
    assertThat(pod.engine.cluster().isDegraded()).isFalse();
  }
}
