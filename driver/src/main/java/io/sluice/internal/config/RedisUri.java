package io.sluice.internal.config;

import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where Redis is, and how to log in. Its text leaves the credentials out.
 *
 * @param uri with the first node alone
 * @param nodes unresolved, since a name may lead elsewhere after a failover
 */
public record RedisUri(URI uri, List<InetSocketAddress> nodes) {
  static final String HIDDEN = "***";

  private static final int DEFAULT_PORT = 6379;
  private static final Pattern PARTS =
      Pattern.compile("(rediss?://(?:[^@]*@)?)([^/@]+)(/\\d{0,5}|)");

  /** Returns null for any other text, and gives no reason, since that would quote it. */
  static @Nullable RedisUri parse(String text) {
    Matcher parts = PARTS.matcher(text.strip());
    if (!parts.matches()) {
      return null;
    }
    List<URI> uris = new ArrayList<>();
    for (String node : parts.group(2).split(",", -1)) {
      URI uri = parseOne(parts.group(1) + node.strip() + parts.group(3));
      if (uri == null) {
        return null;
      }
      uris.add(uri);
    }
    return new RedisUri(uris.get(0), uris.stream().map(RedisUri::address).toList());
  }

  private static @Nullable URI parseOne(String text) {
    try {
      URI uri = new URI(text);
      boolean valid =
          uri.getHost() != null
              && uri.getPort() <= 0xFFFF
              && (uri.getUserInfo() == null || uri.getUserInfo().matches("(?s).*:.+"))
              && uri.getPath().matches("(/\\d*)?")
              && uri.getQuery() == null
              && uri.getFragment() == null;
      return valid ? uri : null;
    } catch (URISyntaxException e) {
      return null;
    }
  }

  private static InetSocketAddress address(URI uri) {
    return InetSocketAddress.createUnresolved(
        uri.getHost(), uri.getPort() < 0 ? DEFAULT_PORT : uri.getPort());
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
    StringBuilder text = new StringBuilder(uri.getScheme()).append("://");
    text.append(uri.getUserInfo() == null ? "" : HIDDEN + "@").append(uri.getHost());
    text.append(uri.getPort() < 0 ? "" : ":" + uri.getPort());
    for (InetSocketAddress node : nodes.subList(1, nodes.size())) {
      text.append(',').append(node.getHostString()).append(':').append(node.getPort());
    }
    return text.append(uri.getPath()).toString();
  }
}
