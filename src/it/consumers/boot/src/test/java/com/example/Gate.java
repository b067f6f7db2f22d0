package com.example;

import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CountDownLatch;

/** While one is open, the SQL function {@code gate(n)} blocks, as a long report would. */
public final class Gate implements AutoCloseable {
  private static volatile CountDownLatch inH2 = new CountDownLatch(0);

  private final Connection holder;

  private Gate(Connection holder) {
    this.holder = holder;
  }

  static Gate hold(TestDatabase database) throws SQLException {
    Connection holder = database.connect();
    if (database.server() == Server.H2) {
      inH2 = new CountDownLatch(1);
    } else {
      try (Statement statement = holder.createStatement()) {
        statement.execute("select pg_advisory_lock(1)");
      }
    }
    return new Gate(holder);
  }

  /** H2 calls this. */
  public static int pass(int number) throws InterruptedException {
    inH2.await();
    return number;
  }

  @Override
  public void close() throws SQLException {
    inH2.countDown();
    holder.close();
  }
}
