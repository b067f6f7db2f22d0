package io.sluice.bench.flood;

import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import java.io.IOException;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.Map;

/** One server's databases. Each is filled on first use, and serves every later load. */
final class Databases implements AutoCloseable {
  final Server server;
  private final Plan plan;
  private final Map<Schema, TestDatabase> created = new EnumMap<>(Schema.class);

  Databases(Server server, Plan plan) {
    this.server = server;
    this.plan = plan;
  }

  TestDatabase with(Schema schema) throws SQLException, IOException {
    TestDatabase database = created.get(schema);
    if (database == null) {
      database = server.newDatabase();
      created.put(schema, database);
      schema.create(database, plan);
    }
    return database;
  }

  @Override
  public void close() throws SQLException {
    for (TestDatabase database : created.values()) {
      database.close();
    }
  }
}
