package io.sluice.internal.sql;

import java.util.Locale;
import java.util.Set;

/** Spots the words without which a statement cannot be one of Sluice's own. */
public final class OwnWords {
  /** The keys that need no prefix, since the systems that they come from have none. */
  public static final Set<String> BARE_KEYS =
      Set.of(
          "query_priority",
          "statement_mem",
          "max_statement_mem",
          "resource_select_only",
          "parallel_pipeline_task_num",
          "parallel_servers_target",
          "cpu_quota_concurrency",
          "workers_per_cpu_quota",
          "px_workers_per_cpu_quota",
          "large_query_threshold",
          "large_query_worker_percentage");

  private OwnWords() {}

  /** Takes a word and the term before it, in upper case. */
  static boolean include(String previous, String word) {
    return switch (word) {
      case "QUEUE" -> previous.equals("RESOURCE") || previous.equals("EXPLAIN");
      case "QUEUES" -> previous.equals("RESOURCE");
      case "ACTIVITY" -> previous.equals("QUEUE");
      case "STATEMENT" -> previous.equals("CANCEL");
      case "PLAN" -> previous.equals("FLUSH");
      case "LIKE" -> previous.equals("VARIABLES") || previous.equals("PARAMETERS");
      case "RDS_SUPERUSER", "NORDS_SUPERUSER" -> true;
      case "PG_RESQUEUE", "PG_RESQUEUE_STATUS", "GP_RESQUEUE_STATUS" -> true;
      case "SLUICE", "ADB_CONFIG" -> precedesKey(previous);
      default -> precedesKey(previous) && BARE_KEYS.contains(word.toLowerCase(Locale.ROOT));
    };
  }

  private static boolean precedesKey(String term) {
    return switch (term) {
      case "SET", "RESET", "SHOW", "GLOBAL", "SESSION", "LOCAL" -> true;
      default -> false;
    };
  }
}
