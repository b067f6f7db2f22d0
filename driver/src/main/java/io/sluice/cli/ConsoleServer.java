package io.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonParseException;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.sluice.internal.console.ConsolePage;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Serves the console of another JVM. Whoever reaches it can cancel statements and change settings.
 * So it listens on loopback alone; every path begins with a secret, against the machine's other
 * users; and it checks {@code Host}, against a web page whose name has come to mean 127.0.0.1.
 */
final class ConsoleServer implements AutoCloseable {
  private static final String JSON = "application/json";
  private static final int LONGEST_REQUEST = 1 << 20;

  /** With any port, since a tunnel may have another. */
  private static final Pattern LOCAL_HOST =
      Pattern.compile("(?i)(localhost|127\\.0\\.0\\.1|\\[::1])(:\\d+)?");

  private record Response(int status, String type, String body) {}

  private record Posted(
      @Nullable String sql, @Nullable String parameter, @Nullable String settings) {}

  private final Gson gson = new GsonBuilder().serializeNulls().create();
  private final RunningJvm jvm;
  private final String base;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;

  ConsoleServer(RunningJvm jvm, int port) throws IOException {
    byte[] token = new byte[16];
    new SecureRandom().nextBytes(token);
    this.jvm = jvm;
    this.base = "/" + HexFormat.of().formatHex(token) + "/sluice";
    InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    server = HttpServer.create(new InetSocketAddress(loopback, port), 0);
    server.createContext("/", this::handle);
    server.setExecutor(threads);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + base + "/console";
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Response response;
      try {
        response = answer(exchange);
      } catch (SQLException | JsonParseException e) {
        response = error(400, String.valueOf(e.getMessage()));
      } catch (IOException e) {
        response = error(503, String.valueOf(e.getMessage()));
      }
      byte[] body = response.body.getBytes(UTF_8);
      ConsolePage.HEADERS.forEach(exchange.getResponseHeaders()::set);
      exchange.getResponseHeaders().set("Content-Type", response.type + "; charset=utf-8");
      exchange.sendResponseHeaders(response.status, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private Response answer(HttpExchange exchange) throws IOException, SQLException {
    String path = String.valueOf(exchange.getRequestURI().getPath());
    if (!LOCAL_HOST.matcher(header(exchange, "Host")).matches()) {
      return error(403, "Use the address that the command printed");
    } else if (!MessageDigest.isEqual(
        base.getBytes(UTF_8), Arrays.copyOf(path.getBytes(UTF_8), base.length()))) {
      return error(403, "Use the whole address that the command printed");
    }
    String request = exchange.getRequestMethod() + " " + path.substring(base.length());
    if (request.equals("GET /console")) {
      return new Response(200, "text/html", ConsolePage.HTML);
    } else if (request.startsWith("GET /console/")) {
      String last = request.substring("GET /console/".length());
      return json(200, ConsolePage.data(jvm.console(last), true));
    }
    return request.equals("POST ") ? execute(exchange) : error(404, "There is no such page");
  }

  private Response execute(HttpExchange exchange) throws IOException, SQLException {
    if (!header(exchange, "Content-Type").matches("(?i)" + JSON + "\\s*(;.*)?")) {
      return error(415, "Send " + JSON);
    }
    byte[] body = exchange.getRequestBody().readNBytes(LONGEST_REQUEST + 1);
    if (body.length > LONGEST_REQUEST) {
      return error(413, "A request has at most " + LONGEST_REQUEST + " bytes");
    }
    Posted posted = gson.fromJson(new String(body, UTF_8), Posted.class);
    return posted == null || posted.sql == null
        ? error(400, "Send an object with the field sql")
        : json(200, Map.of("results", jvm.query(posted.settings, posted.sql, posted.parameter)));
  }

  private static String header(HttpExchange exchange, String name) {
    return String.valueOf(exchange.getRequestHeaders().getFirst(name));
  }

  private Response error(int status, String message) {
    return json(status, ConsolePage.error(message));
  }

  private Response json(int status, Object body) {
    return new Response(status, JSON, gson.toJson(body));
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdown();
  }
}
