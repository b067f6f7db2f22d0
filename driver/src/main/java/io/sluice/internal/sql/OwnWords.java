package io.sluice.internal.sql;

/** Spots the words without which a statement cannot be one of Sluice's own. */
final class OwnWords {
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
      case "SLUICE",
          "ADB_CONFIG",
          "QUERY_PRIORITY",
          "STATEMENT_MEM",
          "MAX_STATEMENT_MEM",
          "RESOURCE_SELECT_ONLY",
          "PARALLEL_PIPELINE_TASK_NUM",
          "PARALLEL_SERVERS_TARGET",
          "CPU_QUOTA_CONCURRENCY",
          "WORKERS_PER_CPU_QUOTA",
          "PX_WORKERS_PER_CPU_QUOTA",
          "LARGE_QUERY_THRESHOLD",
          "LARGE_QUERY_WORKER_PERCENTAGE" ->
          precedesKey(previous);
      default -> false;
    };
  }

  private static boolean precedesKey(String term) {
    return switch (term) {
      case "SET", "RESET", "SHOW", "GLOBAL", "SESSION", "LOCAL" -> true;
      default -> false;
    };
  }
}
