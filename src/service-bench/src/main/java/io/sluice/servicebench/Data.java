package io.sluice.servicebench;

import io.sluice.servers.TestDatabase;
import java.sql.SQLException;
import java.util.concurrent.ThreadLocalRandom;

/** The tables, and their tenants: one huge, a large one for each flood client, and many small. */
final class Data {
  static final int HUGE_TENANT = 0;
  private static final int FIRST_LARGE = 1;
  private static final int FIRST_SMALL = FIRST_LARGE + Plan.FLOOD_CLIENTS;
  private static final int SMALL_TENANTS = 1000;

  private Data() {}

  static int largeTenant(int client) {
    return FIRST_LARGE + client;
  }

  static int anySmallTenant() {
    return FIRST_SMALL + ThreadLocalRandom.current().nextInt(SMALL_TENANTS);
  }

  static void create(TestDatabase database, int exportRows) throws SQLException {
    int last = FIRST_SMALL + SMALL_TENANTS - 1;
    database.execute(
        // A query then costs the same on every connection, whatever that has run before.
        "alter role current_user set plan_cache_mode = force_custom_plan",
        "alter role current_user set max_parallel_workers_per_gather = 0",
        "create table account (tenant int primary key, name text)",
        "insert into account select t, 'Tenant ' || t from generate_series(0, %d) t"
            .formatted(last),
        """
        create table purchase (id serial, tenant int, week int, cents int, note text,
          reminders int default 0)""",
        purchases(HUGE_TENANT, HUGE_TENANT, 40 * exportRows, 0),
        purchases(FIRST_LARGE, FIRST_SMALL - 1, exportRows, 187),
        purchases(FIRST_SMALL, last, 20, 0),
        "alter table purchase add primary key (id)",
        "create index on purchase (tenant, id)",
        """
        create table purchase_items as
          select id as purchase_id, 'Item ' || id as items from purchase where note <> ''""",
        "create index on purchase_items (purchase_id)",
        "vacuum analyze",
        "checkpoint");
  }

  private static String purchases(int firstTenant, int lastTenant, int each, int noteLength) {
    return """
        insert into purchase (tenant, week, cents, note)
          select t, n %% 52, n * 7 %% 10000, repeat('-', %d)
          from generate_series(%d, %d) t, generate_series(1, %d) n order by t, n"""
        .formatted(noteLength, firstTenant, lastTenant, each);
  }
}
