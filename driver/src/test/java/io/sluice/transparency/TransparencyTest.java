package io.sluice.transparency;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.SQLExceptionOverride;
import io.sluice.SluiceDataSource;
import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.Tuple;
import net.jqwik.api.lifecycle.AfterProperty;

/**
 * The same calls give the same rows, counts, warnings and exceptions through the URL as on the
 * driver, and through the data source as on the bare pool.
 */
@PropertyDefaults(tries = 30, edgeCases = EdgeCasesMode.NONE)
class TransparencyTest {
  private static final List<String> QUEUES =
      List.of("queue.pg_default.active_statements=1", "queue.pg_default.max_cost=1e12");

  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private final List<Path> settings = new ArrayList<>();
  private final List<SluiceDataSource> dataSources = new ArrayList<>();
  private TestDatabase database;
  private Shop shop;
  private HikariDataSource barePool;

  @Provide
  Arbitrary<List<Step>> steps() {
    Arbitrary<Step.Action> action =
        Arbitraries.frequency(
            Stream.of(Step.Action.values()).map(each -> Tuple.of(each.weight, each)).toList());
    Arbitrary<Integer> slot = Arbitraries.frequency(Tuple.of(3, 0), Tuple.of(1, 1));
    Arbitrary<Integer> choice =
        Arbitraries.integers().between(0, 999).withDistribution(RandomDistribution.uniform());
    return Combinators.combine(action, slot, choice)
        .as(Step::new)
        .list()
        .ofMaxSize(200)
        .withSizeDistribution(RandomDistribution.uniform());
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

  private void compare(Server server, List<Step> steps) throws Exception {
    if (database == null) {
      setUp(server);
    }
    List<String> onDriver = play(database::connect, steps, null, false);
    for (Path file : settings) {
      play(() -> DriverManager.getConnection(database.sluiceUrl(file)), steps, onDriver, false);
    }
    List<String> onPool = play(barePool::getConnection, steps, null, false);
    for (SluiceDataSource dataSource : dataSources) {
      play(dataSource::getConnection, steps, onPool, true);
    }
  }

  /** Returns the outcome of each step and what the tables hold, all of which are as expected. */
  private List<String> play(
      Callable<Connection> source, List<Step> steps, List<String> expected, boolean lazy)
      throws Exception {
    shop.reset();
    List<String> outcomes = new ArrayList<>();
    StringBuilder story = new StringBuilder(lazy ? "lazy" : "by URL");
    try (Player player = new Player(shop, source)) {
      for (Step given : steps) {
        Step step = player.resolve(given);
        String outcome = player.take(step);
        String wanted = expected == null ? outcome : expected.get(outcomes.size());
        story.append("\n").append(step).append(": ").append(outcome);
        if (lazy
            && step.action().mayFailLate()
            && wanted.startsWith(Outcome.THREW)
            && !outcome.startsWith(Outcome.THREW)) {
          assertThat(player.provoke(step)).as("%s\nand then", story).isEqualTo(wanted);
          return outcomes; // From here on the two applications have seen different things.
        }
        assertThat(outcome).as("%s", story).isEqualTo(wanted);
        outcomes.add(outcome);
        if (lazy && outcome.contains("(08003 ")) {
          return outcomes; // A statement that the driver never saw has other words for "closed".
        }
      }
    }
    outcomes.add(shop.contents());
    assertThat(outcomes).as("%s", story).isEqualTo(expected == null ? outcomes : expected);
    return outcomes;
  }

  private void setUp(Server server) throws Exception {
    database = keep(server.newDatabase());
    shop = keep(new Shop(database));
    barePool = keep(pool());
    for (String queue : QUEUES) {
      Path file = settingsFile(queue);
      settings.add(file);
      dataSources.add(keep(SluiceDataSource.wrap(pool(), file)));
    }
  }

  private Path settingsFile(String line) throws IOException {
    Path file = Files.writeString(Files.createTempFile("sluice", ".properties"), line);
    file.toFile().deleteOnExit();
    return file;
  }

  private HikariDataSource pool() {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(database.url());
    pool.setMaximumPoolSize(2);
    pool.setExceptionOverride(new KeepConnections());
    return pool;
  }

  /** Or an unsupported setter would cost the connection, and end the sequence. */
  private static final class KeepConnections implements SQLExceptionOverride {
    @java.lang.Override
    public Override adjudicate(SQLException e) {
      return "0A000".equals(e.getSQLState()) ? Override.DO_NOT_EVICT : Override.CONTINUE_EVICT;
    }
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
  }
}
