package io.sluice.internal.admin;

import io.sluice.internal.dialect.Vendor;
import io.sluice.internal.execution.Session;
import java.sql.SQLException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Tells when a statement that Sluice could answer is the server's own. With no superusers, nobody
 * has asked to manage Sluice by SQL, so a server that has the very same spelling gets it.
 */
final class VendorStatements {
  private VendorStatements() {}

  /** Reads the start of a statement that has Sluice's words. */
  static boolean isTheServers(Words in, Session session) throws SQLException {
    if (!session.router().settings().superusers().isEmpty()) {
      return false;
    }
    Vendor vendor = session.context().database().vendor();
    return vendor != null && vendor == vendorOf(in);
  }

  private static @Nullable Vendor vendorOf(Words in) throws SQLException {
    if (in.take("ALTER", "SYSTEM")) {
      return Vendor.OCEANBASE;
    } else if (in.term(1).equals("QUEUE")) {
      return null;
    }
    return switch (in.next().term()) {
      case "CREATE", "ALTER", "DROP", "SELECT", "WITH", "(" -> Vendor.GREENPLUM;
      case "SET", "RESET", "SHOW" -> vendorOfKey(key(in));
      default -> null;
    };
  }

  private static String key(Words in) throws SQLException {
    if (in.term(0).matches("GLOBAL|SESSION|LOCAL")) {
      in.next();
    }
    boolean like = in.take("VARIABLES", "LIKE") || in.take("PARAMETERS", "LIKE");
    return like && Variables.isPattern(in) ? in.value() : in.term(0);
  }

  private static @Nullable Vendor vendorOfKey(String key) {
    return switch (key.toLowerCase(Locale.ROOT)) {
      case "statement_mem", "max_statement_mem", "resource_select_only" -> Vendor.GREENPLUM;
      case "parallel_pipeline_task_num" -> Vendor.DORIS;
      case "parallel_servers_target",
          "cpu_quota_concurrency",
          "workers_per_cpu_quota",
          "px_workers_per_cpu_quota",
          "large_query_threshold",
          "large_query_worker_percentage" ->
          Vendor.OCEANBASE;
      case "query_priority" -> Vendor.TRINO;
      case "adb_config" -> Vendor.ANALYTICDB;
      default -> null;
    };
  }
}
