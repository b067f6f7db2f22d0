package io.sluice.servicebench;

import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * A database, and the contestants' applications on it. Only one of them is under load at a time.
 */
final class Sitting implements AutoCloseable {
  private final TestDatabase database = Server.POSTGRESQL.newDatabase();
  final List<Service> services = new ArrayList<>();
  private final Plan plan;
  private final boolean takesAdvice;
  private int bulkLimit = 500;

  Sitting(List<Contestant> contestants, Plan plan) throws SQLException {
    this.plan = plan;
    this.takesAdvice = contestants.contains(Contestant.ADVISED);
    try {
      Data.create(database, plan.exportRows());
      for (Contestant contestant : contestants) {
        if (contestant != Contestant.ADVISED) {
          services.add(new Service(contestant, database, List.of()));
        }
      }
    } catch (SQLException | RuntimeException e) {
      close(); // Tomcat's threads would keep the JVM alive.
      throw e;
    }
  }

  /** The floods go first, since each new path makes the JIT compiler discard shared code. */
  void warmUp(List<Flood> floods) throws InterruptedException {
    for (Service service : services) {
      for (Flood flood : floods) {
        Heat.run(service, flood, plan.rehearsal());
      }
    }
    for (Service service : services) {
      Heat.warmUp(service, plan.warmUp().dividedBy(services.size()));
    }
  }

  /** The contestants take turns, to meet the same changes in the machine. */
  Map<Contestant, List<Result>> run(Flood flood) throws InterruptedException {
    Map<Contestant, List<Result>> results = new EnumMap<>(Contestant.class);
    for (int round = 0; round < plan.runs(); round++) {
      for (Service service : services) {
        if (round < service.contestant.runs(plan)) {
          results
              .computeIfAbsent(service.contestant, none -> new ArrayList<>())
              .add(Heat.run(service, flood, plan));
        }
      }
    }
    if (takesAdvice) {
      results.put(Contestant.ADVISED, List.of(runAdvised(flood)));
    }
    return results;
  }

  private Result runAdvised(Flood flood) throws InterruptedException {
    // The annotations name this queue, and it holds nothing back. Applications with equal settings
    // share their statistics, so each flood has a limit of its own.
    bulkLimit++;
    List<String> settings = new ArrayList<>(List.of("queue.bulk.active_statements=" + bulkLimit));
    try (Service observed = new Service(Contestant.ADVISED, database, settings)) {
      Heat.run(observed, flood, plan);
      List<String> advice = observed.advice();
      System.out.printf("%nThe advice under %s is %s%n", flood, advice);
      settings.addAll(advice);
    }
    try (Service advised = new Service(Contestant.ADVISED, database, settings)) {
      Heat.run(advised, flood, plan); // Time to learn.
      return Heat.run(advised, flood, plan);
    }
  }

  @Override
  public void close() throws SQLException {
    services.forEach(Service::close);
    database.close();
  }
}
