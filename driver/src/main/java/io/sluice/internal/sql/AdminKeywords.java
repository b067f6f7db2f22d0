package io.sluice.internal.sql;

import java.util.Locale;
import java.util.Set;

/** Spots the words without which a statement cannot be one of Sluice's own. */
public final class AdminKeywords {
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

  private AdminKeywords() {}

  /** Takes a statement's first term, a later one and the term before that, all in upper case. */
  static boolean include(String first, String previous, String term) {
    return switch (first) {
      case "SELECT", "WITH", "(" ->
          switch (term) {
            case "PG_RESQUEUE", "PG_RESQUEUE_STATUS", "GP_RESQUEUE_STATUS" -> true;
            default -> false;
          };
      case "CREATE", "ALTER", "DROP" ->
          switch (term) {
            case "QUEUE" -> previous.equals("RESOURCE");
            case "RULE" -> previous.equals("QUEUE");
            case "PLAN" -> previous.equals("FLUSH");
            case "RDS_SUPERUSER", "NORDS_SUPERUSER" -> true;
            default -> false;
          };
      case "SHOW" ->
          switch (term) {
            case "QUEUES" -> previous.equals("RESOURCE");
            case "ACTIVITY", "ADVICE", "AUTOPILOT", "CONNECTIONS", "RULES", "STATISTICS" ->
                previous.equals("QUEUE");
            case "LIKE" -> previous.equals("VARIABLES") || previous.equals("PARAMETERS");
            default -> isKey(previous, term);
          };
      case "SET" -> isKey(previous, term);
      case "RESET" -> isKey(previous, term) || (previous.equals("GLOBAL") && term.equals("ALL"));
      case "EXPLAIN" -> previous.equals(first) && term.equals("QUEUE");
      case "CANCEL" ->
          previous.equals(first) && (term.equals("STATEMENT") || term.equals("STATEMENTS"));
      default -> false;
    };
  }

  private static boolean isKey(String previous, String term) {
    return switch (previous) {
      case "SET", "RESET", "SHOW", "GLOBAL", "SESSION", "LOCAL" ->
          term.equals("SLUICE")
              || term.equals("ADB_CONFIG")
              || BARE_KEYS.contains(term.toLowerCase(Locale.ROOT));
      default -> false;
    };
  }
}
