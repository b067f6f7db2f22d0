package io.sluice.internal.config;

import static io.sluice.internal.config.ReloadTest.settle;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Collections.singletonMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OverlayTest {
  private static final String TEXT = "queue.etl.active_statements=2\nqueue.etl.priority=low\n";

  @TempDir Path folder;
  private Path file;
  private Path overlay;
  private SettingsStore store;

  @BeforeEach
  void open() throws Exception {
    file = Files.writeString(folder.resolve("app.properties"), TEXT);
    overlay = folder.resolve("app.auto.properties");
    store = restart();
  }

  private SettingsStore restart() throws ConfigException {
    return new SettingsStore(ConfigSource.of(file));
  }

  @Test
  void aChangeSurvivesARestartAndLeavesTheUsersFileAlone() throws Exception {
    ChangeResult saved = store.change(Map.of("QUEUE.Etl.active_statements", "5"));
    store.change(singletonMap("queue.etl.priority", null));

    assertThat(saved.warning()).isNull();
    assertThat(store.current().all())
        .containsEntry("queue.etl.active_statements", "5")
        .containsEntry("queue.etl.priority", "medium");
    assertThat(restart().current()).isEqualTo(store.current());
    assertThat(settle(store)).isFalse();
    assertThat(file).hasContent(TEXT);
  }

  @Test
  void anInvalidChangeChangesNothing() {
    Settings before = store.current();

    assertThatThrownBy(() -> store.change(Map.of("mode", "off", "role.ann.queue", "elt")))
        .hasMessageContaining("did you mean etl?");
    assertThatThrownBy(() -> store.change(singletonMap("queue.etl.active_statements", null)))
        .hasMessageContaining("needs active_statements");
    assertThatThrownBy(() -> store.change(singletonMap("mdoe", null)))
        .hasMessageContaining("unknown key");
    assertThatThrownBy(
            () ->
                store.change(
                    Map.of(
                        "rule.r.tag", "t", "rule.r.reject", "x".repeat(FileSnapshot.MOST_BYTES))))
        .hasMessageContaining("4 MB");
    assertThat(store.current()).isSameAs(before);
    assertThat(overlay).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a\nmode=off",
        "a = b: c",
        "#a # b",
        "\"a\"",
        "a\\",
        "\\u12",
        "é報😀",
        "a\0b",
        "dropped.etl",
        "a.mode"
      })
  void namesAndValuesStayText(String text) throws Exception {
    store.change(
        Map.of(
            "queue." + text + ".max_cost",
            "1",
            "role." + text + ".queue",
            text,
            "rule.r.tag",
            "t",
            "rule.r.reject",
            text));
    Settings settings = restart().current();

    assertThat(settings.queues()).containsOnlyKeys(text, "etl", "pg_default");
    assertThat(settings.roles()).isEqualTo(Map.of(text, text));
    assertThat(settings.rules().get(0).reject()).isEqualTo(text);
    assertThat(settings.mode()).isEqualTo(Mode.ENFORCE);
  }

  @Test
  void anEditThatTheOverlayShadowsIsAWarning() throws Exception {
    store.change(Map.of("pool_size", "5"));
    Files.writeString(file, TEXT + "pool_size=7\n");

    assertThat(settle(store)).isTrue();
    assertThat(store.current().poolSize()).isEqualTo(5);
    assertThat(store.current().warnings())
        .containsExactly(
            file + ": pool_size: '7' has no effect, because it is overridden by " + overlay);
  }

  @Test
  void deletingTheOverlayUndoesItsChanges() throws Exception {
    Settings before = store.current();
    store.change(Map.of("mode", "off"));
    Files.delete(overlay);

    store.poll();
    store.poll();
    assertThat(store.current()).isEqualTo(before);
  }

  @Test
  void aDroppedQueueStaysDroppedWhenTheFileAddsToIt() throws Exception {
    store.change(Map.of("queue.etl.max_queued", "1"));
    store.apply(Overlay.droppingQueue("ETL"));
    Files.writeString(file, TEXT + "queue.etl.queue_timeout=1s\n");

    assertThat(settle(store)).isTrue();
    assertThat(store.current().queues()).containsOnlyKeys("pg_default");

    store.change(Map.of("queue.etl.max_cost", "9"));
    assertThat(restart().current().queues())
        .isEqualTo(TestSettings.of(Map.of("queue.etl.max_cost", "9")).queues());
  }

  @Test
  void changesToAQueueThatLeftTheFileAreSetAside() throws Exception {
    store.change(
        Map.of(
            "queue.etl.max_cost", "-1",
            "queue.etl.memory_limit", "2GB",
            "role.ann.queue", "etl",
            "queue.bi.max_cost", "1",
            "role.bob.queue", "bi"));
    Files.writeString(file, "# no queues\n");

    assertThat(ReloadTest.settle(store)).isTrue();
    for (Settings settings :
        List.of(store.current(), new SettingsStore(ConfigSource.of(file)).current())) {
      assertThat(settings.queues()).containsOnlyKeys("bi", "pg_default");
      assertThat(settings.roles()).containsOnlyKeys("bob");
      assertThat(settings.warnings()).hasSize(3).allMatch(line -> line.contains("no longer"));
    }
    assertThatThrownBy(() -> store.change(Map.of("role.ann.queue", "etl")))
        .hasMessageContaining("there is no queue");
    assertThat(store.change(Map.of("queue.etl.active_statements", "1")).settings().all())
        .containsEntry("queue.etl.memory_limit", "-1");
  }

  @Test
  void droppingAQueueSparesOneWhoseNameStartsAlike() throws Exception {
    store.change(Map.of("queue.etl.eu.max_cost", "1"));

    assertThat(store.apply(Overlay.droppingQueue("etl")).settings().queues())
        .containsOnlyKeys("etl.eu", "pg_default");
  }

  @Test
  void aQueueThatARoleUsesCannotBeDropped() throws Exception {
    store.change(Map.of("role.ann.queue", "etl"));

    assertThatThrownBy(() -> store.apply(Overlay.droppingQueue("etl")))
        .hasMessageContaining("role.ann.queue: there is no queue");
  }

  @Test
  void removingWhatTheFileNeverHadLeavesTheFileFreeToAddIt() throws Exception {
    store.change(Map.of("queue.bi.max_cost", "1", "mode", "off"));
    store.apply(Overlay.droppingQueue("bi"));
    store.change(singletonMap("mode", null));
    Files.writeString(file, "queue.bi.max_cost=2\nmode=observe\n");

    assertThat(settle(store)).isTrue();
    assertThat(store.current().all())
        .containsEntry("queue.bi.max_cost", "2")
        .containsEntry("mode", "observe");
  }

  @Test
  void anOverlayOfAnotherFormatIsNeitherReadNorOverwritten() throws Exception {
    Files.writeString(overlay, "overlay_format=2");

    assertThatThrownBy(this::restart)
        .hasMessageContaining(overlay + ": overlay_format: expected 1");
    assertThatThrownBy(() -> store.change(Map.of("mode", "off")))
        .hasMessageContaining("overlay_format");
    assertThat(overlay).hasContent("overlay_format=2");
  }

  /** Permissions do not stop root, but a folder in a file's place stops anyone. */
  @ParameterizedTest
  @ValueSource(strings = {".lock", ".tmp"})
  void aChangeThatCannotBeWrittenHoldsInMemoryUntilOneCan(String suffix) throws Exception {
    Path obstacle = Files.createDirectory(Path.of(overlay + suffix));

    assertThat(store.change(Map.of("mode", "off")).warning())
        .contains("until this JVM exits", overlay + " cannot be written");
    Files.writeString(file, "pool_size=3");
    assertThat(settle(store)).isTrue();
    assertThat(store.current().mode()).isEqualTo(Mode.OFF);
    assertThat(restart().current().mode()).isEqualTo(Mode.ENFORCE);

    Files.delete(obstacle);
    assertThat(store.change(Map.of("bands", "on")).warning()).isNull();
    assertThat(restart().current().mode()).isEqualTo(Mode.OFF);
  }

  @Test
  void processesThatWriteAtOnceKeepEachOthersChanges() throws Exception {
    Process other = Editor.process("theirs", 40, "-Dsluice.config=" + file).start();
    try (BufferedReader lines = other.inputReader(UTF_8)) {
      assertThat(lines.readLine()).isEqualTo(file.toString());
      for (int i = 0; i < 40; i++) {
        store.change(Map.of("queue.ours" + i + ".active_statements", "1"));
      }
      assertThat(other.waitFor()).isZero();
    }
    store.poll();
    store.poll();

    assertThat(store.current().queues()).hasSize(82);
  }

  @Test
  void aProcessKilledWhileWritingLeavesEveryFinishedChange() throws Exception {
    // A large overlay keeps each write going long enough to be caught.
    store.change(Map.of("rule.r.tag", "t", "rule.r.reject", "x".repeat(500_000)));
    for (String prefix : new String[] {"a", "b", "c"}) {
      Process other = Editor.process(prefix, 5000, "-Dsluice.config=" + file).start();
      try (BufferedReader lines = other.inputReader(UTF_8)) {
        assertThat(lines.readLine()).isEqualTo(file.toString());
        assertThat(lines.readLine()).isEqualTo("0");
        Path draft = Path.of(overlay + ".tmp");
        while (other.isAlive() && !Files.exists(draft)) {
          Thread.onSpinWait();
        }
      } finally {
        other.destroyForcibly().waitFor();
      }
      assertThat(restart().current().queues()).containsKey(prefix + 0);
      assertThat(store.change(Map.of("mode", "off")).warning()).isNull();
    }
  }
}
