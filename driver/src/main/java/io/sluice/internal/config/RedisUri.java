package io.sluice.internal.config;

import java.net.URI;
import java.net.URISyntaxException;
import org.jspecify.annotations.Nullable;

/** Where Redis is, and how to log in. Its text leaves the credentials out. */
public record RedisUri(URI uri) {
  static final String HIDDEN = "***";

  /** Returns null for any other text, and gives no reason, since that would quote it. */
  static @Nullable RedisUri parse(String text) {
    try {
      URI uri = new URI(text.strip());
      boolean valid =
          ("redis".equals(uri.getScheme()) || "rediss".equals(uri.getScheme()))
              && uri.getHost() != null
              && uri.getPort() <= 0xFFFF
              && (uri.getUserInfo() == null || uri.getUserInfo().matches("(?s).*:.+"))
              && uri.getPath().matches("(/\\d{0,5})?")
              && uri.getQuery() == null
              && uri.getFragment() == null;
      return valid ? new RedisUri(uri) : null;
    } catch (URISyntaxException e) {
      return null;
    }
  }

  /** A server's message without the password, should it quote the command that it refused. */
  public String hideIn(String message) {
    String login = uri.getUserInfo();
    return login == null
        ? message
        : message.replace(login.substring(login.indexOf(':') + 1), HIDDEN);
  }

  @Override
  public String toString() {
    String login = uri.getRawUserInfo();
    return login == null ? uri.toString() : uri.toString().replace(login + "@", HIDDEN + "@");
  }
}
