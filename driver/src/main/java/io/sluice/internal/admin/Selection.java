package io.sluice.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.sluice.internal.monitor.Activity;
import io.sluice.internal.routing.TagPattern;
import io.sluice.internal.sql.Digest;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The conditions of CANCEL STATEMENTS WHERE. They match as those of a rule do. */
record Selection(Map<String, String> conditions) {
  private static final List<String> COLUMNS = List.of("QUEUE", "TAG", "TENANT", "DIGEST");

  static Selection parse(Words in) throws SQLException {
    Map<String, String> conditions = new TreeMap<>();
    in.expect("WHERE");
    do {
      String column = in.term(0);
      if (!COLUMNS.contains(column) || conditions.containsKey(column)) {
        throw in.expected("QUEUE, TAG, TENANT or DIGEST, each at most once");
      }
      in.next();
      in.expect("=");
      conditions.put(column, in.value());
    } while (in.take("AND"));
    in.expectEnd();
    return new Selection(conditions);
  }

  /** For another JVM. */
  String encoded() {
    return conditions.entrySet().stream()
        .map(one -> one.getKey() + "=" + URLEncoder.encode(one.getValue(), UTF_8))
        .collect(joining("&"));
  }

  /** A condition that a later release has added matches nothing. */
  static Selection decode(String encoded) {
    return new Selection(
        Stream.of(encoded.split("&", -1))
            .map(pair -> pair.split("=", 2))
            .collect(
                Collectors.toMap(
                    pair -> pair[0], pair -> URLDecoder.decode(pair[pair.length - 1], UTF_8))));
  }

  boolean matches(Activity seen) {
    return conditions.entrySet().stream()
        .allMatch(one -> holds(one.getKey(), one.getValue(), seen));
  }

  private static boolean holds(String column, String value, Activity seen) {
    Digest digest = Activity.digestOf(seen.shape());
    return switch (column) {
      case "QUEUE" ->
          seen.route() != null && seen.route().queue().countsIn(value.toLowerCase(Locale.ROOT));
      case "TAG" -> new TagPattern(value).matches(seen.workload().tag());
      case "TENANT" -> value.equals(seen.workload().tenant());
      case "DIGEST" -> digest != null && digest.id().equalsIgnoreCase(value);
      default -> false;
    };
  }
}
