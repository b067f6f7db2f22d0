package io.sluice.servicebench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.servers.TestDatabase;
import io.sluice.servicebench.app.Api;
import io.sluice.servicebench.app.Application;
import io.sluice.servicebench.app.Meter;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** One contestant's running application, as its clients see it. */
final class Service implements AutoCloseable {
  static final String LOOKUP = "/balance";

  static {
    System.setProperty("jdk.httpclient.receiveBufferSize", "" + Application.SOCKET_BUFFER_BYTES);
  }

  final Contestant contestant;
  final Meter meter;
  private final ConfigurableApplicationContext application;
  private final URI root;

  // Each has a thread that reads its sockets, so no answer to a lookup waits behind an export.
  private final HttpClient lookups = client();
  private final HttpClient floods = client();

  /** Starts it, with further {@code settings} in the form {@code key=value}. */
  Service(Contestant contestant, TestDatabase database, List<String> settings) {
    this.contestant = contestant;
    List<String> arguments = new ArrayList<>();
    arguments.add("--spring.profiles.active=" + contestant);
    arguments.add("--spring.datasource.url=" + contestant.url(database.url()));
    settings.forEach(setting -> arguments.add("--sluice." + setting));
    application = SpringApplication.run(Application.class, arguments.toArray(String[]::new));
    meter = application.getBean(Meter.class);
    String port = application.getEnvironment().getRequiredProperty("local.server.port");
    root = URI.create("http://127.0.0.1:" + port);
  }

  /** The settings that Sluice advises, in the form {@code key=value}. */
  List<String> advice() {
    return application
        .getBean(JdbcTemplate.class)
        .query(
            "SHOW QUEUE ADVICE",
            (row, number) -> row.getString("setting") + "=" + row.getString("value"));
  }

  void lookUp() throws IOException, InterruptedException {
    try (InputStream body = send(lookups, "GET", LOOKUP, Data.anySmallTenant())) {
      body.readAllBytes();
    }
  }

  /** Makes one request, and reads the answer at the flood's pace until the run is over. */
  void flood(Flood flood, int client) throws IOException, InterruptedException {
    try (InputStream body = send(floods, flood.method, flood.path, flood.tenant(client))) {
      byte[] buffer = new byte[32 * 1024];
      long due = System.nanoTime();
      for (int read; (read = body.readNBytes(buffer, 0, buffer.length)) > 0; ) {
        due += TimeUnit.SECONDS.toNanos(read) / flood.bytesPerSecond();
        if (meter.isRunning()) {
          LockSupport.parkNanos(due - System.nanoTime());
        }
      }
    }
    if (flood.path.equals(LOOKUP)) {
      meter.count(); // The service cannot tell these requests from the innocent ones.
    }
  }

  private InputStream send(HttpClient client, String method, String path, int tenant)
      throws IOException, InterruptedException {
    HttpResponse<InputStream> response =
        client.send(
            HttpRequest.newBuilder(root.resolve(path))
                .method(method, BodyPublishers.noBody())
                .header(Api.TENANT, "" + tenant)
                .timeout(Duration.ofMinutes(1))
                .build(),
            BodyHandlers.ofInputStream());
    if (response.statusCode() != 200) {
      try (InputStream body = response.body()) {
        throw new IOException(response + ": " + new String(body.readAllBytes(), UTF_8));
      }
    }
    return response.body();
  }

  private static HttpClient client() {
    return HttpClient.newBuilder()
        .version(HttpClient.Version.HTTP_1_1)
        .proxy(HttpClient.Builder.NO_PROXY)
        .executor(Runnable::run)
        .build();
  }

  @Override
  public void close() {
    application.close();
  }
}
