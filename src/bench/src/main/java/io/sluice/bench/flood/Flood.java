package io.sluice.bench.flood;

import io.sluice.bench.Request;
import io.sluice.servers.Server;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The flood benchmark. Words name loads, contestants and servers. With none it runs the main mix on
 * PostgreSQL; {@code all} runs every load that the server can.
 */
public final class Flood {
  private static final String ALL = "all";
  private static final List<Server> SERVERS = List.of(Server.POSTGRESQL, Server.MARIADB, Server.H2);

  private Flood() {}

  public static void run(Request request) throws Exception {
    List<Load> loads = List.of(Load.values());
    List<Contestant> contestants = List.of(Contestant.values());
    List<String> servers = SERVERS.stream().map(Flood::word).toList();
    request.allowOnly(
        Stream.of(List.of(ALL), loads, contestants, servers)
            .flatMap(List::stream)
            .map(Object::toString)
            .toList());
    boolean all = request.words().contains(ALL);
    Plan plan = Plan.of(request.effort());
    for (String word : request.pick(servers, servers.subList(0, 1))) {
      Server server = SERVERS.get(servers.indexOf(word));
      try (Databases databases = new Databases(server, plan)) {
        for (Load load : all ? loads : request.pick(loads, List.of(Load.MAIN))) {
          if (load.runsOn(server)) {
            List<Contestant> picked = request.pick(contestants, load.contestants());
            List<Score> scores = run(load, picked, plan, databases, System.out);
            if (load == Load.MAIN && server == Server.POSTGRESQL) {
              writeChart(scores);
            }
          } else if (!all) {
            System.out.printf("%n%s does not run on %s.%n", load, word);
          }
        }
      }
    }
  }

  /** The contestants take turns, so that they meet the same changes in the machine. */
  static List<Score> run(
      Load load, List<Contestant> contestants, Plan usual, Databases databases, PrintStream out)
      throws SQLException, IOException, InterruptedException {
    out.printf("%n%s on %s: %s%n", load, word(databases.server), load.description);
    Plan plan = load.adjust(usual);
    String url = databases.with(load.schema).url();
    List<Score> scores =
        contestants.stream().map(each -> new Score(each, new ArrayList<>())).toList();
    for (int i = 0; i < plan.runs(); i++) {
      for (Score score : scores) {
        score.runs().add(Run.of(load, score.contestant(), plan, url));
      }
    }
    Table.print(load, scores, out);
    return scores;
  }

  private static void writeChart(List<Score> scores) throws IOException, URISyntaxException {
    Path classes = Path.of(Flood.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    Path chart = Files.writeString(classes.resolveSibling("flood.svg"), Chart.of(scores));
    System.out.println("The chart: " + chart);
  }

  private static String word(Server server) {
    return server.name().toLowerCase(Locale.ROOT);
  }
}
