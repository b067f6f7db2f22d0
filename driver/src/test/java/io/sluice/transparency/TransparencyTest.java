package io.sluice.transparency;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.pools.Brand;
import io.sluice.servers.OtherProduct;
import io.sluice.servers.Product;
import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterProperty;

/**
 * The same calls give the same rows, counts, warnings, exceptions and session state through the URL
 * as on the driver, and through the data source as on the bare pool, for this borrower and the
 * next.
 */
@PropertyDefaults(tries = 30, edgeCases = EdgeCasesMode.NONE, shrinking = ShrinkingMode.OFF)
class TransparencyTest {
  private static final List<String> QUEUES =
      List.of("", "queue.pg_default.active_statements=1", "queue.pg_default.max_cost=1e12");

  private static final int TRIES_WITH_WAITS = 12;
  private static final int TRIES_ELSEWHERE = 6;

  /** How a step is taken. */
  private interface Taker {
    String take(Player player, Step step) throws Exception;
  }

  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private final Map<List<Object>, Lending> pools = new HashMap<>();
  private final List<Path> settings = new ArrayList<>();
  private TestDatabase database;
  private Shop shop;
  private ForcedWait forced;
  private int comparedWithWaits;

  @Provide
  Arbitrary<List<Step>> steps() {
    return Steps.any(200);
  }

  @Provide
  Arbitrary<List<Step>> requests() {
    return Steps.requests(10);
  }

  @Property(seed = "71")
  void nothingChangesOnH2(@ForAll("steps") List<Step> steps) throws Exception {
    compare(Server.H2, steps);
  }

  @Property(seed = "72")
  void nothingChangesOnPostgres(@ForAll("steps") List<Step> steps) throws Exception {
    compare(Server.POSTGRESQL, steps);
  }

  @Property(seed = "73")
  void nothingChangesOnMariaDb(@ForAll("steps") List<Step> steps) throws Exception {
    compare(Server.MARIADB, steps);
  }

  @Property(seed = "74", tries = TRIES_WITH_WAITS)
  void aWaitChangesNothingInAnyPoolOnH2(@ForAll("requests") List<Step> steps) throws Exception {
    compareWithWaits(Server.H2, steps, Brand.values());
  }

  @Property(seed = "75", tries = TRIES_WITH_WAITS)
  void aWaitChangesNothingInAnyPoolOnPostgres(@ForAll("requests") List<Step> steps)
      throws Exception {
    compareWithWaits(Server.POSTGRESQL, steps, Brand.values());
  }

  @Property(seed = "76", tries = TRIES_WITH_WAITS)
  void aWaitChangesNothingInAnyPoolOnMariaDb(@ForAll("requests") List<Step> steps)
      throws Exception {
    compareWithWaits(Server.MARIADB, steps, Brand.values());
  }

  @Property(seed = "77", tries = TRIES_ELSEWHERE)
  void nothingChangesOnSqlite(
      @ForAll("steps") List<Step> steps, @ForAll("requests") List<Step> requests) throws Exception {
    compareElsewhere(OtherProduct.SQLITE, steps, requests);
  }

  @Property(seed = "78", tries = TRIES_ELSEWHERE)
  void nothingChangesOnDuckDb(
      @ForAll("steps") List<Step> steps, @ForAll("requests") List<Step> requests) throws Exception {
    compareElsewhere(OtherProduct.DUCKDB, steps, requests);
  }

  @Property(seed = "79", tries = TRIES_ELSEWHERE)
  void nothingChangesOnDerby(
      @ForAll("steps") List<Step> steps, @ForAll("requests") List<Step> requests) throws Exception {
    compareElsewhere(OtherProduct.DERBY, steps, requests);
  }

  @Property(seed = "80", tries = TRIES_ELSEWHERE)
  void nothingChangesOnHsqldb(
      @ForAll("steps") List<Step> steps, @ForAll("requests") List<Step> requests) throws Exception {
    compareElsewhere(OtherProduct.HSQLDB, steps, requests);
  }

  @Property(seed = "81", tries = TRIES_ELSEWHERE)
  void nothingChangesBehindPgBouncer(
      @ForAll("steps") List<Step> steps, @ForAll("requests") List<Step> requests) throws Exception {
    compareElsewhere(OtherProduct.PGBOUNCER, steps, requests);
  }

  private void compareElsewhere(Product product, List<Step> steps, List<Step> requests)
      throws Exception {
    compare(product, steps);
    compareWithWaits(product, requests, Brand.HIKARI);
  }

  private void compare(Product product, List<Step> steps) throws Exception {
    setUp(product);
    List<String> onDriver = play("the driver", database::connect, steps, null, Player::take);
    List<String> onPool = play("the pool", pool(Brand.HIKARI, null), steps, null, Player::take);
    for (Path file : settings) {
      play(
          "by URL",
          () -> DriverManager.getConnection(database.sluiceUrl(file)),
          steps,
          onDriver,
          Player::take);
      play("wrapped", pool(Brand.HIKARI, file), steps, onPool, Player::take);
    }
  }

  /** Three executions in four have to wait. */
  private void compareWithWaits(Product product, List<Step> steps, Brand... brands)
      throws Exception {
    setUp(product);
    forced = forced == null ? keep(new ForcedWait()) : forced;
    for (Brand brand : brands) {
      Lending bare = pool(brand, null);
      String clean;
      try (Connection connection = bare.connect()) {
        clean = shop.state(connection);
      }
      Lending wrapped = pool(brand, forced.queues.settings);
      play(
          brand + " with waits",
          wrapped,
          steps,
          play(brand + " bare", bare, steps, null, Player::take),
          (player, step) ->
              step.action().executes() && step.choice() / 100 % 4 > 0
                  ? forced.around(() -> player.take(step), wrapped, shop, clean)
                  : player.take(step));
    }
    comparedWithWaits++;
  }

  /** Returns the outcome of each step and what the tables hold, all of which are as expected. */
  private List<String> play(
      String name, Player.Source source, List<Step> steps, List<String> expected, Taker taker)
      throws Exception {
    shop.reset();
    List<String> outcomes = new ArrayList<>();
    StringBuilder story = new StringBuilder(name);
    Player player = new Player(shop, source);
    try {
      for (Step given : steps) {
        Step step = player.resolve(given);
        story.append("\n").append(step).append(": ");
        String outcome = taker.take(player, step);
        story.append(outcome);
        assertThat(outcome).isEqualTo(expected == null ? outcome : expected.get(outcomes.size()));
        outcomes.add(outcome);
      }
    } catch (AssertionError e) {
      throw new AssertionError(story.toString(), e);
    } finally {
      outcomes.add(player.leave());
    }
    outcomes.add(shop.contents());
    assertThat(outcomes).as("%s", story).isEqualTo(expected == null ? outcomes : expected);
    return outcomes;
  }

  private void setUp(Product product) throws Exception {
    if (database == null) {
      database = keep(product.newDatabase());
      shop = keep(new Shop(database));
      for (String queue : shop.isEmbedded() ? QUEUES.subList(0, 2) : QUEUES) {
        Path file = Files.writeString(Files.createTempFile("sluice", ".properties"), queue);
        file.toFile().deleteOnExit();
        settings.add(file);
      }
    }
  }

  private Lending pool(Brand brand, Path file) throws Exception {
    List<Object> key = Arrays.asList(brand, file);
    if (!pools.containsKey(key)) {
      pools.put(key, keep(new Lending(shop, brand, database.url(), file)));
    }
    return pools.get(key);
  }

  private <T extends AutoCloseable> T keep(T resource) {
    resources.push(resource);
    return resource;
  }

  @AfterProperty
  void tearDown() throws Exception {
    for (AutoCloseable resource : resources) {
      resource.close();
    }
    if (comparedWithWaits == TRIES_WITH_WAITS) { // Else the assertion would hide a failure.
      assertThat(forced.givenBack()).as("connections given back").isGreaterThan(100);
    }
  }
}
