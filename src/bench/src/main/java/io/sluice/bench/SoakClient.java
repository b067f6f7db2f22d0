package io.sluice.bench;

import io.sluice.api.Refusal;
import io.sluice.api.Workload;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One thread of the {@link Soak}: random work, whose answers it checks. */
final class SoakClient {
  /** {@code nesting} has a permit for each client that may hold a connection and need another. */
  record Source(Callable<Connection> connections, Semaphore nesting) {}

  private interface Use {
    void on(Connection connection) throws Exception;
  }

  private static final int ROWS = 1000;

  /** All clients lock the accounts below this one, and each has four more to itself. */
  private static final int FIRST_OWN_ACCOUNT = 100;

  private static final String CANCELLED = "57014";
  private static final Workload NO_WORKLOAD = Workload.current();

  private final Thread thread = new Thread(this::work);
  private final SplittableRandom random;
  private final Source source;
  private final int ownAccounts;
  private final int jobsPerConnection;
  private final AtomicLong statements = new AtomicLong();
  private volatile @Nullable Statement current;
  private volatile @Nullable Throwable failure;
  private volatile long lastJob = System.nanoTime();
  private volatile boolean stopping;

  SoakClient(int number, Source source, int jobsPerConnection) {
    this.random = new SplittableRandom(number);
    this.ownAccounts = FIRST_OWN_ACCOUNT + 4 * number;
    this.source = source;
    this.jobsPerConnection = jobsPerConnection;
    thread.setDaemon(true);
  }

  static void createTables(Statement admin) throws SQLException {
    String ids = " from system_range(1, " + ROWS + ")";
    admin.execute("create table item(id int primary key, twice int) as select x, 2 * x" + ids);
    admin.execute("create table account(id int primary key, balance int) as select x, 0" + ids);
  }

  static long balance(Statement admin) throws SQLException {
    return first(admin.executeQuery("select sum(balance) from account"));
  }

  void start() {
    thread.start();
  }

  void stop(long patienceNanos) throws InterruptedException {
    stopping = true;
    TimeUnit.NANOSECONDS.timedJoin(thread, lastJob + patienceNanos - System.nanoTime());
  }

  /** Cancels its latest statement, whatever that is doing. */
  void cancel() {
    Statement statement = current;
    try {
      if (statement != null) {
        statement.cancel();
      }
    } catch (SQLException closed) {
      // It was too late.
    }
  }

  long statements() {
    return statements.get();
  }

  boolean isWell(long since) {
    return failure == null && lastJob - since > 0;
  }

  /** Asked after {@link #stop}. */
  List<String> faults() {
    Throwable thrown = failure;
    if (thrown != null) {
      return List.of(thrown + " at " + Arrays.toString(thrown.getStackTrace()));
    }
    return thread.isAlive()
        ? List.of("hung at " + Arrays.toString(thread.getStackTrace()))
        : List.of();
  }

  private void work() {
    try {
      while (!stopping) {
        withConnection(random.nextInt(50) == 0 ? inAudit() : workload(), this::jobs);
      }
    } catch (Throwable e) {
      failure = e;
    }
  }

  @SuppressWarnings("try") // The scope is only to be closed.
  private void withConnection(Workload workload, Use use) throws Exception {
    try (var scope = workload.open();
        Connection connection = source.connections().call()) {
      use.on(connection);
    } catch (SQLException e) {
      throwUnlessExpected(e);
      Thread.sleep(1); // A client that is refused at once must not take a whole core.
    }
  }

  /** A transaction that times out takes its connection with it. */
  @SuppressWarnings("try") // The scope is only to be closed.
  private void jobs(Connection connection) throws Exception {
    for (int i = 0; i < jobsPerConnection && !stopping && !connection.isClosed(); i++) {
      try (var scope = (random.nextInt(200) == 0 ? inAudit() : workload()).open()) {
        job(connection);
      } catch (SQLException e) {
        throwUnlessExpected(e);
      }
      lastJob = System.nanoTime();
    }
  }

  private Workload workload() {
    return NO_WORKLOAD
        .withPriority(random.nextInt(40))
        .withTenant("t" + (random.nextBoolean() ? 0 : random.nextLong()));
  }

  private Workload inAudit() {
    return workload().withQueue("audit");
  }

  private static void throwUnlessExpected(SQLException e) throws SQLException {
    if (!(e instanceof Refusal) && !CANCELLED.equals(e.getSQLState())) {
      throw e;
    }
  }

  private void job(Connection connection) throws Exception {
    int dice = random.nextInt(2000);
    if (dice == 0) {
      report(connection);
    } else if (dice < 4) {
      nest(connection);
    } else if (dice < 40) {
      stream(connection, same -> lookUp(same, "a"));
    } else if (dice < 100) {
      int from = 1 + random.nextInt(20);
      transfer(connection, from, from + 1 + random.nextInt(20), same -> {});
    } else {
      lookUp(connection, dice < 200 ? "a" + random.nextInt(Integer.MAX_VALUE) : "a");
    }
  }

  /** Work that needs a second connection while it holds the first. */
  private void nest(Connection connection) throws Exception {
    if (!source.nesting().tryAcquire()) {
      return;
    }
    Workload other = random.nextBoolean() ? inAudit() : workload();
    Use requiresNew = inner -> transfer(inner, ownAccounts + 2, ownAccounts + 3, same -> {});
    try {
      switch (random.nextInt(4)) {
        case 0 -> withConnection(other, inner -> lookUp(inner, "a"));
        case 1 ->
            transfer(
                connection,
                ownAccounts,
                ownAccounts + 1,
                outer -> withConnection(other, requiresNew));
        case 2 ->
            transfer(
                connection, ownAccounts, ownAccounts + 1, idle -> Thread.sleep(random.nextInt(40)));
        default -> stream(connection, feeder -> onWorker(other));
      }
    } finally {
      source.nesting().release();
    }
  }

  /** The client's thread waits meanwhile, so the two never use its fields at once. */
  private void onWorker(Workload workload) throws Exception {
    Callable<Boolean> work =
        () -> {
          withConnection(workload, own -> lookUp(own, "a"));
          return true;
        };
    FutureTask<Boolean> task = new FutureTask<>(Workload.current().wrap(work));
    Thread worker = new Thread(task);
    worker.setDaemon(true);
    worker.start();
    task.get();
  }

  private void lookUp(Connection connection, String alias) throws SQLException {
    int id = 1 + random.nextInt(ROWS);
    try (PreparedStatement query =
        connection.prepareStatement("select twice as " + alias + " from item where id = ?")) {
      query.setInt(1, id);
      check(first(counted(query).executeQuery()), 2L * id);
    }
  }

  /** It outruns its queue's time limit, unless the machine is very quick. */
  private void report(Connection connection) throws SQLException {
    try (Statement query = connection.createStatement()) {
      String sql = "select count(*) from system_range(1, 1000000) where mod(x, 2) = 0 and x > -";
      check(first(counted(query).executeQuery(sql + random.nextInt(1000))), 500_000);
    }
  }

  /** It holds a slot while it runs other queries, and often leaves its rows unread. */
  private void stream(Connection connection, Use forEachRow) throws Exception {
    try (Statement query = connection.createStatement()) {
      query.execute("set lazy_query_execution true");
      ResultSet rows = counted(query).executeQuery("select id from item where id <= 4 order by id");
      for (int id = 1; random.nextInt(8) > 0 && rows.next(); id++) {
        check(rows.getInt(1), id);
        forEachRow.on(connection);
        current = query;
      }
    } finally {
      try (Statement reset = connection.createStatement()) {
        reset.execute("set lazy_query_execution false");
      }
    }
  }

  private void transfer(Connection connection, int from, int to, Use halfway) throws Exception {
    connection.setAutoCommit(false);
    try (PreparedStatement update =
        connection.prepareStatement("update account set balance = balance + ? where id = ?")) {
      for (int change : new int[] {-1, 1}) {
        update.setInt(1, change);
        update.setInt(2, change < 0 ? from : to);
        check(counted(update).executeUpdate(), 1);
        if (change < 0) {
          halfway.on(connection);
        }
      }
      if (random.nextInt(10) > 0) {
        connection.commit();
      }
    } finally {
      connection.rollback();
      connection.setAutoCommit(true);
    }
  }

  private <T extends Statement> T counted(T statement) {
    current = statement;
    statements.incrementAndGet();
    return statement;
  }

  private static long first(ResultSet rows) throws SQLException {
    return rows.next() ? rows.getLong(1) : Long.MIN_VALUE;
  }

  private static void check(long answer, long right) {
    if (answer != right) {
      throw new IllegalStateException("The answer was " + answer + ", not " + right);
    }
  }
}
