package io.sluice.jars;

import static io.sluice.jars.Java.ALL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.jars.Java.Outcome;
import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import io.sluice.servers.TestRedis;
import io.sluice.testing.Task;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Alert;
import org.openqa.selenium.By;
import org.openqa.selenium.JavascriptException;

/**
 * The commands {@code console} and {@code sql} on a running application, and the console in a real
 * browser. The screenshots are left in {@code target/screenshots}.
 */
class ConsoleIT {
  private static final String TAG = "<img src=x onerror=alert(1)>";
  private static final String TENANT = "</script><b>o'hara & co</b>";

  @TempDir Path folder;
  private TestDatabase database;
  private Java shop;
  private PrintStream commands;
  private String pid;

  private void startShop(String tag, String tenant) throws Exception {
    startShop(tag, tenant, "superusers = ann");
  }

  private void startShop(String tag, String tenant, String settings) throws Exception {
    database = Server.POSTGRESQL.newDatabase();
    database.execute(
        "create table orders as select 1 id, 1 region, 10 total",
        "create function nap(s int) returns int language sql as 'select pg_sleep(s * (0.5 + random())); select s'");
    Files.writeString(folder.resolve("sluice.properties"), settings);
    shop = newShop(tag, tenant);
    commands = new PrintStream(shop.process.getOutputStream(), true, UTF_8);
    pid = shop.await("ready (\\d+)");
  }

  private Java newShop(String tag, String tenant) throws Exception {
    String classPath =
        String.join(
            File.pathSeparator,
            System.getProperty("jdk.module.path"),
            System.getProperty("java.class.path"));
    return new Java(
        folder,
        "-Dsluice.config=" + folder.resolve("sluice.properties"),
        "-cp",
        classPath,
        FloodedShop.class.getName(),
        database.url(),
        tag,
        tenant);
  }

  @AfterEach
  void stopShop() throws SQLException {
    if (shop != null) {
      shop.close();
      database.close();
    }
  }

  private Outcome sql(String... arguments) throws Exception {
    return Java.run(
        folder,
        Stream.concat(Stream.of("-jar", ALL, "sql"), Stream.of(arguments)).toArray(String[]::new));
  }

  @Test
  void anOperatorSeesWhoWaitsForWhatAndWhoHasItAndActs() throws Exception {
    startShop(TAG, TENANT);
    try (Browser browser = new Browser();
        Java console = new Java(folder, "-jar", ALL, "console", pid)) {
      browser.look(1280, 1500, "light");
      browser.driver.get(console.await("(http://\\S+)"));
      browser.await("nothing", "No database has been used");
      browser.photograph("empty");

      commands.println("look up");
      browser.await("verdict", "Nobody is waiting.*GET /orders");
      browser.await("tag", Pattern.quote(TAG));
      browser.await("tenant", Pattern.quote(TENANT));
      browser.await("digest", "\\p{XDigit}{16} select id as \"<i>id</i>\"");
      assertThat(browser.driver.findElements(By.cssSelector("main img, td b, code i"))).isEmpty();
      browser.photograph("calm");

      commands.println("get stuck");
      browser.await("running", "stuck");
      commands.println("flood");
      browser.await(
          "verdict",
          "are waiting.*WHO WAITS.*GET /orders.*FOR WHAT\\s+a connection of the pool\\s+10 of 10"
              + ".*WHO HAS IT\\s+9×\\s*tag\\s*GET /exports/\\{month}\\s*tenant\\s*acme.*group by region");
      browser.await("advice", "autopilot = on.*rule.heavy_\\w{16}.digest");
      browser.photograph("flood");
      browser.look(375, 2400, "dark");
      assertThat(browser.driver.executeScript("return document.documentElement.scrollWidth"))
          .isEqualTo(375L);
      browser.photograph("phone");
      browser.look(1280, 1500, "dark");

      browser.click("//*[@id='running']//tr[contains(., 'stuck')]//button[. = 'Cancel']");
      browser.driver.switchTo().alert().accept();
      assertThat(shop.await("failed (\\w+)")).isEqualTo("57014");
      browser.click("//*[@id='limits']//tr[contains(., 'active_statements')]//button");
      Alert prompt = browser.driver.switchTo().alert();
      prompt.sendKeys("3");
      prompt.accept();
      browser.await("verdict", "active_statements.*pg_default.*of 3 in use");
      browser.photograph("limited");

      assertThat(browser.errors()).isEmpty();
      assertThatThrownBy(() -> browser.driver.executeScript("document.body.innerHTML = '<b>'"))
          .isInstanceOf(JavascriptException.class)
          .hasMessageContaining("TrustedHTML");
      shop.close();
      browser.await("status", "Disconnected");
      browser.await("problem", "No answer from the application.*What you see is from");
      browser.photograph("disconnected");
    }
  }

  @Test
  void anOperatorStopsATenantsRunawayOnTwoJvmsAndTheBlockLapses() throws Exception {
    try (TestRedis redis = new TestRedis().start()) {
      startShop("GET /cart", "initech", "cluster.redis = " + redis.uri());
      try (Java second = newShop("GET /cart", "initech");
          Browser browser = new Browser();
          Java console = new Java(folder, "-jar", ALL, "console", pid)) {
        List<PrintStream> both =
            List.of(commands, new PrintStream(second.process.getOutputStream(), true, UTF_8));
        both.forEach(one -> one.println("look up"));
        browser.look(1280, 1500, "light");
        browser.driver.get(console.await("(http://\\S+)"));
        browser.await("tenant", "globex");
        both.forEach(one -> one.println("run away"));
        browser.await("verdict", "20 of 20.*WHO HAS IT\\s+20×[^×]*tenant\\s*acme");
        browser.photograph("runaway");

        browser.click("//*[@id='verdict']//button[. = 'Block tenant']");
        Alert prompt = browser.driver.switchTo().alert();
        prompt.sendKeys(System.getProperty("block", "15s"));
        prompt.accept();
        browser.await("rules", "tenant\\s*acme");
        browser.click("//*[@id='verdict']//button[. = 'Cancel all']");
        browser.driver.switchTo().alert().accept();
        long cancelled = System.nanoTime();

        String napping =
            "select count(*) from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'";
        Task.until("the runaways ended", () -> database.queryLong(napping) == 0);
        System.out.printf(
            "The pools were free %d ms after the cancel%n",
            (System.nanoTime() - cancelled) / 1_000_000);
        browser.await("verdict", "Nobody is waiting");
        browser.photograph("blocked");
        browser.await("rules", "No rule was made");
        Task.until("the tenant ran again", () -> database.queryLong(napping) == 20);

        browser.click("//*[@id='switch']");
        browser.driver.switchTo().alert().accept();
        browser.await("mode", "The mode is observe");
        assertThat(browser.errors()).isEmpty();
      }
    }
  }

  /** Makes the README's picture: {@code -Dit.test=ConsoleIT#picture -Dpicture=true}. */
  @Test
  @EnabledIfSystemProperty(named = "picture", matches = "true")
  void picture() throws Exception {
    startShop("GET /cart", "initech");
    try (Browser browser = new Browser();
        Java console = new Java(folder, "-jar", ALL, "console", pid)) {
      commands.println("look up");
      browser.look(1100, 760, "light");
      browser.driver.get(console.await("(http://\\S+)"));
      Thread.sleep(15_000);
      commands.println("flood");
      Thread.sleep(75_000);
      browser.await("verdict", "are waiting");
      browser.photograph("console");
    }
  }

  @Test
  void theConsoleNeedsItsTokenItsHostAndJson() throws Exception {
    startShop("tag", "tenant");
    commands.println("look up");
    try (Java console = new Java(folder, "-jar", ALL, "console", pid)) {
      URI url = URI.create(console.await("(http://\\S+)"));
      String page = "GET " + url.getPath();
      String post = "POST " + url.getPath().replace("/console", "");
      String show = "{\"sql\": \"SHOW sluice.superusers\"}";
      Task.until(
          "Sluice showed",
          () -> send(url, post, "localhost", "application/json", show).contains("ann"));

      assertThat(url.getHost()).isEqualTo("127.0.0.1");
      assertThat(send(url, page, "localhost:9", "", ""))
          .startsWith("HTTP/1.1 200")
          .contains("default-src 'none'", "frame-ancestors 'none'");
      assertThat(send(url, page, "127.0.0.1.example", "", "")).startsWith("HTTP/1.1 403");
      assertThat(send(url, "GET /sluice/console", "localhost", "", "")).startsWith("HTTP/1.1 403");
      assertThat(send(url, page.replaceFirst("/\\w", "/x"), "localhost", "", ""))
          .startsWith("HTTP/1.1 403");
      assertThat(send(url, post, "localhost", "text/plain", show)).startsWith("HTTP/1.1 415");
      assertThat(send(url, post, "localhost", "application/json", "[")).startsWith("HTTP/1.1 400");
    }
  }

  /** The JDK's own client does not let a caller set {@code Host}. */
  private static String send(URI url, String request, String host, String type, String body)
      throws IOException {
    try (Socket socket = new Socket(url.getHost(), url.getPort())) {
      String text =
          "%s HTTP/1.1\r\nHost: %s\r\nContent-Type: %s\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%s"
              .formatted(request, host, type, body.length(), body);
      socket.getOutputStream().write(text.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  @Test
  void sqlRunsSluicesOwnStatementsAndNoOthers() throws Exception {
    startShop("tag", "tenant");
    assertThat(sql(pid, "SHOW QUEUE ACTIVITY").err()).contains("Sluice is not in use");
    commands.println("look up");
    Task.until(
        "Sluice showed",
        () -> sql(pid, "SHOW QUEUE STATISTICS BY TENANT").out().matches("(?s).*name: +globex.*"));

    assertThat(sql(pid, "SET GLOBAL sluice.autopilot = on"))
        .isEqualTo(new Outcome(0, "Done\n", ""));
    Map.of(
            "drop table orders", "not one of Sluice's own",
            "SET GLOBAL sluice.superusers = 'bob'", "superusers cannot be changed",
            "ALTER ROLE bob WITH RDS_SUPERUSER", "superusers cannot be changed")
        .forEach(
            (statement, why) -> {
              Outcome refused = Task.start(() -> sql(pid, statement)).result();
              assertThat(refused.code()).isOne();
              assertThat(refused.err().lines()).singleElement().asString().contains(why);
            });
    assertThat(Files.readString(folder.resolve("sluice.auto.properties"))).doesNotContain("bob");
  }

  @Test
  void aProcessThatIsNoJvmIsLeftAlone() throws Exception {
    Process other = new ProcessBuilder("sleep", "60").start();
    try {
      assertThat(sql(Long.toString(other.pid()), "SHOW QUEUE ACTIVITY").err())
          .contains("is no JVM");
      assertThat(other.isAlive()).isTrue();
    } finally {
      other.destroy();
    }
  }
}
