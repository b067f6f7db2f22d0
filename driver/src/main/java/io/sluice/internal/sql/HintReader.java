package io.sluice.internal.sql;

import static io.sluice.internal.sql.Values.UNSET;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.List;
import java.util.Locale;

/** Reads hint comments, and keeps those that do not concern Sluice away from the parser. */
final class HintReader {
  static final String PRIORITY = "query_priority";
  static final String MEMORY = "statement_mem";
  static final String PARALLELISM = "parallel_pipeline_task_num";
  static final String PARALLEL = "parallel";

  /** The most characters in a hint comment that Sluice reads. */
  static final int MAX_LENGTH = 8192;

  private static final Cache<String, Hints> BY_BODY =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(256).build();

  private HintReader() {}

  /** Reads the text between a hint comment's marks. */
  static Hints read(String body) {
    String lower = body.toLowerCase(Locale.ROOT);
    for (String name : List.of(PRIORITY, MEMORY, PARALLELISM, PARALLEL)) {
      if (!lower.contains(name)) {
        continue;
      }
      if (body.length() <= MAX_LENGTH) {
        return BY_BODY.get(lower, HintParser::parse);
      }
      if (!name.equals(PARALLEL)) {
        return error("A hint that sets " + name + " may be at most " + MAX_LENGTH + " characters");
      }
    }
    return Hints.NONE;
  }

  static Hints error(String message) {
    return new Hints(UNSET, UNSET, UNSET, UNSET, message);
  }
}
