package io.sluice.servicebench;

import io.sluice.demo.Clients;
import io.sluice.demo.Run;
import io.sluice.demo.Span;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One run of one contestant under one flood. A lookup counts as measured by when it fell due. */
final class Heat {
  private interface Call {
    void make() throws IOException, InterruptedException;
  }

  private Heat() {}

  /** No request is left running when this returns. Failures count from the first moment. */
  static Result run(Service service, Flood flood, Plan plan) throws InterruptedException {
    Duration length = plan.leadIn().plus(plan.measured());
    Queue<Span> lookups = new ConcurrentLinkedQueue<>();
    Queue<Span> flooding = new ConcurrentLinkedQueue<>();
    service.meter.setRunning(true);
    Clients clients = new Clients(length);
    clients.withoutPause(
        Plan.FLOOD_CLIENTS,
        (client, due) ->
            flooding.add(time(clients, client, due, () -> service.flood(flood, client))));
    int threadForEach = (int) (length.toMillis() * Plan.LOOKUPS_PER_SECOND / 1000);
    clients.atFixedRate(
        threadForEach,
        Plan.LOOKUPS_PER_SECOND,
        (client, due) -> lookups.add(time(clients, client, due, service::lookUp)));

    long from = sleepUntil(clients, plan.leadIn());
    long before = service.meter.units();
    long to = sleepUntil(clients, length);
    double work = (service.meter.units() - before) * 1e9 / (to - from);
    service.meter.setRunning(false);
    clients.await(() -> {});

    List<Span> measured =
        lookups.stream().filter(s -> s.due() >= plan.leadIn().toMillis()).toList();
    return new Result(
        Run.percentile(measured, 50),
        Run.percentile(measured, 99),
        work,
        failures(lookups),
        failures(flooding));
  }

  /** Lookups without a pause, from one client, which leaves a CPU to the JIT compiler. */
  static void warmUp(Service service, Duration length) throws InterruptedException {
    Clients clients = new Clients(length);
    clients.withoutPause(1, (client, due) -> failure(service::lookUp));
    clients.await(() -> {});
  }

  private static long sleepUntil(Clients clients, Duration time) throws InterruptedException {
    TimeUnit.NANOSECONDS.sleep(time.toNanos() - clients.now());
    return clients.now();
  }

  private static Span time(Clients clients, int client, long due, Call call) {
    long started = clients.now();
    String failure = failure(call);
    return new Span(client, due / 1e6, started / 1e6, clients.now() / 1e6, failure);
  }

  private static @Nullable String failure(Call call) {
    try {
      call.make();
      return null;
    } catch (IOException e) {
      return e.toString();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return e.toString();
    }
  }

  private static List<String> failures(Queue<Span> spans) {
    return spans.stream().map(Span::error).filter(Objects::nonNull).toList();
  }
}
