package io.sluice.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What Sluice 0.1 stored, in the folder {@code 0.1}, and what it has to read beside this version.
 */
public class ReleasedFormatsTest {
  @TempDir Path folder;

  public static String sample(String name) throws IOException {
    try (InputStream in = ReleasedFormatsTest.class.getResourceAsStream("0.1/" + name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  /** What the sample's file and changes say. */
  public static void assertWhole(Settings settings) {
    assertThat(settings.queues()).containsOnlyKeys("größe", "pg_default", "reports");
    assertThat(settings.all())
        .containsAllEntriesOf(
            Map.of(
                "queue.reports.active_statements",
                "4",
                "queue.reports.queue_timeout",
                "5m",
                "queue.reports.band.low.max_concurrent",
                "1",
                "queue.größe.priority",
                "low",
                "role.bob.queue",
                "größe",
                "role.corp\\ann lee.queue",
                "reports",
                "rule.audit.tag",
                "100%_export",
                "rule.audit.reject",
                "Ask = first: it's #1",
                "superusers",
                "bob,sa",
                "pool_release",
                "close"));
  }

  private SettingsStore store() throws Exception {
    return new SettingsStore(ConfigSource.of(folder.resolve("sluice.properties")));
  }

  private Path overlay() {
    return folder.resolve("sluice.auto.properties");
  }

  @BeforeEach
  void copySamples() throws IOException {
    for (String name : List.of("sluice.properties", "sluice.auto.properties")) {
      Files.writeString(folder.resolve(name), sample(name));
    }
  }

  @Test
  void aFileAndItsOverlayOpenWhole() throws Exception {
    assertWhole(store().current());
  }

  @Test
  void whatItCannotReadIsStoredApartAndOutlivesItsOwnChanges() throws Exception {
    Properties before = load();
    Map<String, String> later =
        Map.of(
            "rule.stop.tenant",
            "Acme",
            "rule.stop.tag",
            "t",
            "rule.stop.reject",
            "No",
            "queue.batch.max_connections",
            "2",
            "queue.batch.max_queued",
            "5",
            "role.etl.queue",
            "batch",
            "queue.reports.time_budget",
            "1s/1m",
            "dialect",
            "oracle",
            "pool_reserve",
            "1");
    store().change(later);
    store().change(Map.of("queue.reports.max_queued", "9"));

    Properties after = load();
    assertThat(after).containsAllEntriesOf(before);
    assertThat(after.stringPropertyNames())
        .filteredOn(key -> !before.containsKey(key))
        .containsExactlyInAnyOrder(
            "queue.reports.max_queued", "rule.sluice_0.2.user", "rule.sluice_0.2.reject");

    after.setProperty("bands", "on"); // As 0.1 makes a change.
    try (OutputStream out = Files.newOutputStream(overlay())) {
      after.store(out, null);
    }
    Settings settings = store().current();
    assertThat(settings.all()).containsAllEntriesOf(later).containsEntry("bands", "on");
    assertThat(settings.rules()).extracting(Rule::name).containsExactly("audit", "reports", "stop");
  }

  @Test
  void aRuleWhoseQueueOrWhoseRestHasLeftTheFileCannotStopAStart() throws Exception {
    store()
        .change(
            Map.of("rule.r.tenant", "a", "rule.r.queue", "reports", "rule.reports.override", "on"));
    store().apply(Overlay.resetting("queue.reports.active_statements"));

    Files.writeString(folder.resolve("sluice.properties"), "bands = on");

    assertThat(store().current().rules()).isEmpty();
  }

  private Properties load() throws IOException {
    Properties properties = new Properties();
    try (InputStream in = Files.newInputStream(overlay())) {
      properties.load(in);
    }
    return properties;
  }
}
