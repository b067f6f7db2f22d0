package io.sluice.internal.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.sluice.internal.runtime.Hashes;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/**
 * The console as one document, with its style and script inside.
 *
 * <p>Served at {@code BASE/sluice/console}, it reads {@code BASE/sluice/console/DURATION} and posts
 * SQL to {@code BASE/sluice}. Its content security policy allows that script and that style and no
 * other, and makes the browser refuse any text that a script would have parsed as markup.
 */
public final class ConsolePage {
  private static final String STYLE = read("console.css");
  private static final String SCRIPT = read("console.js");
  private static final String POLICY =
      "default-src 'none'; script-src '%s'; style-src '%s'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
          .formatted(hash(SCRIPT), hash(STYLE));

  /** It states its policy itself, for a server that cannot send {@link #HEADERS}. */
  public static final String HTML =
      read("console.html")
          .replace("{{policy}}", POLICY)
          .replace("{{style}}", STYLE)
          .replace("{{script}}", SCRIPT);

  public static final Map<String, String> HEADERS =
      Map.of(
          "Content-Security-Policy", POLICY + "; frame-ancestors 'none'",
          "X-Content-Type-Options", "nosniff",
          "Referrer-Policy", "no-referrer",
          "Cache-Control", "no-store");

  private ConsolePage() {}

  /**
   * What the page reads.
   *
   * @param sets the console's tables for each set of queues
   * @param writable whether the page may post SQL, and so shows its buttons
   */
  public static Map<String, Object> data(List<Map<String, Object>> sets, boolean writable) {
    return Map.of("sets", sets, "writable", writable);
  }

  /** What the page is told of a failure. */
  public static Map<String, Object> error(String message) {
    return Map.of("error", message);
  }

  /** A browser hashes what it has parsed, in which no line ends in a carriage return. */
  private static String read(String resource) {
    try (InputStream in = requireNonNull(ConsolePage.class.getResourceAsStream(resource))) {
      return new String(in.readAllBytes(), UTF_8).replace("\r", "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String hash(String text) {
    return "sha256-" + Base64.getEncoder().encodeToString(Hashes.sha256(text));
  }
}
