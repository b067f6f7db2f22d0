package io.sluice.testing;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;

/** The SQL function {@code gate(n)} on H2. */
public final class H2Gate {
  static final Map<Integer, CountDownLatch> CLOSED = new ConcurrentHashMap<>();

  private H2Gate() {}

  public static int gate(Connection connection, int number)
      throws InterruptedException, SQLException {
    CountDownLatch latch = CLOSED.get(number);
    while (latch != null && !latch.await(2, TimeUnit.MILLISECONDS)) {
      SessionLocal session = (SessionLocal) connection.unwrap(JdbcConnection.class).getSession();
      session.checkCanceled();
    }
    return number;
  }
}
