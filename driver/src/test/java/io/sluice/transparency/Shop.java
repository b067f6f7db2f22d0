package io.sluice.transparency;

import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.MARIADB;
import static io.sluice.servers.Server.POSTGRESQL;

import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Two schemas with a table each, some routines, and the SQL that an application runs on them. */
final class Shop implements AutoCloseable {
  /**
   * @param types a letter for each parameter: int, string, bytes, time, clob, array or out
   */
  record Text(String sql, String types) {}

  final Server server;
  final String home;
  final String other;
  final List<Text> texts = new ArrayList<>();

  private final Connection admin;

  Shop(TestDatabase database) throws SQLException {
    server = database.server();
    admin = database.connect();
    home = server == MARIADB ? admin.getCatalog() : admin.getSchema();
    other = server == MARIADB ? home + "_other" : server == H2 ? "OTHER" : "other";
    run("create schema " + other);
    String columns =
        switch (server) {
          case H2 -> "id int auto_increment primary key, b varbinary, at timestamp, c clob";
          case POSTGRESQL -> "id serial primary key, b bytea, at timestamp, c text";
          default -> "id int auto_increment primary key, b blob, at datetime, c text";
        };
    for (String schema : List.of(home, other)) {
      run("create table " + schema + ".t(" + columns + ", n int unique, s varchar(40))");
    }
    add("select * from t where id >= ? order by id", "i");
    add("insert into t(n, s, b, at, c) values (?, ?, ?, ?, ?)", "isbtc");
    add("insert into t(n, b, at) values (?, ?, ?)", "ibt");
    add("update t set s = ?, b = ? where n < ?", "sbi");
    add("delete from t where n = ?", "i");
    add("insert into t(n) select n + ? from t where id < 3 order by id", "i");
    add("select 60 / (n - ?) from t order by id", "i");
    add("select id, s from t where s <> ? order by id for update", "s");
    add("select * from missing where n = ?", "i");
    add("select count(*), max(n), concat(?, '!') from t where b is null or b <> ?", "sb");
    add("begin", "");
    add("commit", "");
    switch (server) {
      case H2 -> forH2();
      case POSTGRESQL -> forPostgres();
      default -> forMariaDb();
    }
  }

  private void forH2() throws SQLException {
    run("create alias negate for 'java.lang.Math.negateExact(int)'");
    add("{? = call public.negate(?)}", "oi");
    add("update t set s = 'x' where n = 1; select count(*) from t", "");
    add("select count(*) from t where n = any(?)", "a");
    add("set lazy_query_execution true", "");
    add("set schema " + other, "");
    add("set @tenant = ?", "s");
    add("select set(@tenant, s) from t where id = ?", "i");
  }

  private void forPostgres() throws SQLException {
    run(
        "create function negate(n int) returns int language plpgsql as"
            + " $$ begin raise notice 'negating %', n; return -n; end $$");
    add("{? = call public.negate(?)}", "oi");
    add("select public.negate(n) from t where n < ? order by id", "i");
    add("select n from t order by id; update t set s = ? where n = 1; select count(*) from t", "s");
    add("select count(*) from t where n = any(?)", "a");
    add("set search_path = " + other, "");
    add("select set_config('app.tenant', ?, false)", "s");
    add("select set_config('app.tenant', ?, true)", "s");
  }

  private void forMariaDb() throws SQLException {
    run("create procedure negate(out result int, n int) set result = -n");
    run(
        "create procedure several(m int) begin select n from t order by id;"
            + " update t set s = 'x' where n = m; select count(*) from t; end");
    add("{call negate(?, ?)}", "oi");
    add("{call several(?)}", "i");
    add("select cast(s as signed) from t where n < ? order by id", "i");
    add("use " + other, "");
    add("select @tenant := ?", "s");
    add("select n, found_rows() from t where id = ?", "i");
  }

  private void add(String sql, String types) {
    texts.add(new Text(sql, types));
  }

  void reset() throws SQLException {
    for (String schema : List.of(home, other)) {
      run("truncate table " + schema + ".t" + (server == MARIADB ? "" : " restart identity"));
      run(
          "insert into %1$s.t(n, s) values (1, '%1$s'), (2, 'b'), (3, null), (4, 'd'), (5, 'e')"
              .formatted(schema));
    }
  }

  /** All that has been committed. */
  String contents() throws SQLException {
    try (Statement statement = admin.createStatement()) {
      return Outcome.rows(statement.executeQuery("select * from " + home + ".t order by id"), 999)
          + Outcome.rows(statement.executeQuery("select * from " + other + ".t order by id"), 999);
    }
  }

  void use(Connection connection, String schema) throws SQLException {
    if (server == MARIADB) {
      connection.setCatalog(schema);
    } else {
      connection.setSchema(schema);
    }
  }

  /** All of a session's state that the generated steps can change. */
  String state(Connection connection) {
    String sql =
        switch (server) {
          case H2 -> "select concat(current_schema, @tenant)";
          case POSTGRESQL ->
              "select concat_ws(' ', current_schema, nullif(current_setting('app.tenant', true), ''), current_setting('transaction_isolation'), current_setting('transaction_read_only'))";
          default ->
              "select concat_ws(' ', database(), @tenant, last_insert_id() > 0, @@tx_isolation, @@autocommit)";
        };
    return Outcome.of(
        () -> {
          try (Statement statement = connection.createStatement()) {
            return List.of(
                connection.getAutoCommit(),
                connection.isReadOnly(),
                connection.getTransactionIsolation(),
                connection.getNetworkTimeout(),
                connection.getHoldability(),
                statement.getQueryTimeout(),
                Outcome.rows(statement.executeQuery(sql), 1));
          }
        });
  }

  /** Undoes what a pool does not, so that it makes no odds which connection is lent next. */
  void tidy(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("rollback");
      connection.setAutoCommit(true);
      connection.setReadOnly(false);
      connection.setTransactionIsolation(admin.getTransactionIsolation());
      connection.setNetworkTimeout(Runnable::run, 0);
      connection.setHoldability(admin.getHoldability());
      use(connection.unwrap(Connection.class), home); // Or Druid would undo it.
      switch (server) {
        case H2 -> {
          statement.setQueryTimeout(0);
          statement.execute("set lazy_query_execution false; set @tenant = null");
        }
        case POSTGRESQL -> statement.execute("reset search_path; set app.tenant = ''");
        default -> statement.execute("select last_insert_id(0), @tenant := null");
      }
    }
  }

  private void run(String sql) throws SQLException {
    try (Statement statement = admin.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  public void close() throws SQLException {
    try (admin) {
      if (server == MARIADB) {
        run("drop schema " + other);
      }
    }
  }
}
