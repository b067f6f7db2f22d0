package io.sluice.bench.flood;

import io.sluice.servers.TestDatabase;
import java.io.IOException;
import java.sql.SQLException;

/** A set of tables, which has a database of its own. */
enum Schema {
  SALES,
  TENANTS,
  TPCC,
  TPCH,
  TPCH_SERIAL;

  void create(TestDatabase database, Plan plan) throws SQLException, IOException {
    switch (this) {
      case SALES -> new Sales(plan).create(database);
      case TENANTS -> new Tenants(plan).create(database);
      case TPCC -> new Tpcc(plan).create(database);
      case TPCH, TPCH_SERIAL -> Tpch.create(database, plan);
    }
    if (this == TENANTS || this == TPCH_SERIAL) {
      Dialect.setOnPostgres(database, "max_parallel_workers_per_gather = 0");
    }
    Dialect.prepareForQueries(database);
  }
}
