package io.sluice.transparency;

import static io.sluice.servers.OtherProduct.DERBY;
import static io.sluice.servers.OtherProduct.HSQLDB;
import static io.sluice.servers.OtherProduct.SQLITE;
import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.MARIADB;

import io.sluice.transparency.Shop.Text;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;

/** An application that takes steps on one connection, and tells what came of each. */
final class Player {
  private static final String DONE = "done";

  private final Shop shop;
  private final Source source;
  private final Binder binder = new Binder();
  private final Slot[] slots = new Slot[2];
  private Connection connection;
  private Savepoint savepoint;

  /** Where its connections come from. */
  interface Source {
    Connection connect() throws Exception;

    /** What a connection has left for the next borrowers. It is then tidied away. */
    default String leftOver() throws Exception {
      return "";
    }
  }

  private static final class Slot {
    Statement statement;
    Text text;
    ResultSet rows;
    boolean plain;
    boolean returnsKeys;
    boolean inserted;

    /** DuckDB's plain statements are prepared ones too. */
    PreparedStatement prepared() {
      return plain ? null : (PreparedStatement) statement;
    }
  }

  Player(Shop shop, Source source) throws Exception {
    this.shop = shop;
    this.source = source;
    this.connection = source.connect();
  }

  /** An action on a statement that is not there makes one. */
  Step resolve(Step step) {
    return switch (step.action()) {
      case RECONNECT, MUTATE, SET_STATE, ASK_CONNECTION, TRANSACTION, SET_MISSING_SCHEMA -> step;
      default ->
          slots[step.slot()] == null
              ? new Step(Step.Action.PREPARE, step.slot(), step.choice())
              : step;
    };
  }

  String take(Step step) throws SQLException {
    String outcome = outcomeOf(step);
    if (shop.server == MARIADB && outcome.contains("(07004 ")) {
      // The statement was never sent, but the question of its cost may have replaced the warnings.
      connection.clearWarnings();
    }
    return outcome;
  }

  private String outcomeOf(Step step) {
    Slot slot = slots[step.slot()];
    int choice = step.choice();
    return Outcome.of(
        () ->
            switch (step.action()) {
              case PREPARE -> prepare(step.slot(), choice);
              case BIND -> bind(slot, choice);
              case BIND_WRONGLY -> bindWrongly(slot, choice);
              case EXECUTE -> {
                slot.inserted = false;
                Object result = execute(slot, choice);
                slot.inserted = slot.returnsKeys && slot.text.sql().contains(") values (");
                yield result;
              }
              case READ -> read(slot, choice);
              case ADD_BATCH -> addBatch(slot, choice);
              case EXECUTE_BATCH -> {
                slot.inserted = false;
                yield choice % 2 == 0
                    ? slot.statement.executeBatch()
                    : slot.statement.executeLargeBatch();
              }
              case SET_OPTION -> setOption(slot.statement, choice);
              case ASK_STATEMENT -> ask(slot.statement, choice);
              case NEXT_RESULT -> nextResult(slot, choice);
              case CLOSE -> close(step.slot());
              case MUTATE -> mutate();
              case SET_STATE -> setState(choice);
              case SET_MISSING_SCHEMA -> use("missing");
              case ASK_CONNECTION -> ask(choice);
              case TRANSACTION -> transaction(choice);
              case RECONNECT -> reconnect();
            });
  }

  private Object prepare(int place, int choice) throws SQLException {
    Slot slot = new Slot();
    slot.text = shop.texts.get(choice % shop.texts.size());
    String sql = slot.text.sql();
    int scroll = ResultSet.TYPE_SCROLL_INSENSITIVE;
    int way = sql.startsWith("{") ? -1 : choice / shop.texts.size() % 7;
    slot.plain = way == 1 || way == 4;
    slot.returnsKeys = way == 2;
    slot.statement =
        switch (way) {
          case -1 -> connection.prepareCall(sql);
          case 1 -> connection.createStatement();
          case 2 -> connection.prepareStatement(sql, Statement.RETURN_GENERATED_KEYS);
          case 3 -> connection.prepareStatement(sql, scroll, ResultSet.CONCUR_READ_ONLY);
          case 4 -> connection.createStatement(scroll, ResultSet.CONCUR_READ_ONLY);
          default -> connection.prepareStatement(sql);
        };
    slots[place] = slot;
    if (shop.server == H2 && slot.statement instanceof CallableStatement call) {
      call.registerOutParameter(1, Types.INTEGER); // Or H2's error would depend on its cache.
    }
    return sql;
  }

  private Object bind(Slot slot, int choice) {
    return slot.plain ? DONE : binder.bind(slot.prepared(), slot.text.types(), choice);
  }

  private Object bindWrongly(Slot slot, int choice) throws SQLException {
    PreparedStatement prepared = slot.prepared();
    if (prepared != null) {
      // Derby counts a parameter as set even though the call failed, and no replay repeats that.
      switch (choice % (shop.server == DERBY ? 2 : 3)) {
        case 0 -> prepared.setInt(0, 1);
        case 1 -> prepared.setInt(9, 1);
        default -> prepared.setObject(1, "no number", Types.INTEGER);
      }
    }
    return DONE;
  }

  private Object mutate() {
    binder.mutate();
    return DONE;
  }

  private Object execute(Slot slot, int choice) throws SQLException {
    slot.rows = null;

    Statement plain = slot.statement;
    boolean query = slot.text.sql().startsWith("select") != (choice % 11 == 10);
    PreparedStatement prepared = slot.prepared();
    if (prepared != null) {
      if (choice % 2 == 0) {
        return prepared.execute();
      } else if (query) {
        slot.rows = prepared.executeQuery();
        return DONE;
      }
      return choice % 4 == 1 ? prepared.executeUpdate() : prepared.executeLargeUpdate();
    }
    String sql = binder.inline(slot.text, choice);
    if (choice % 2 == 0) {
      return plain.execute(sql);
    } else if (query) {
      slot.rows = plain.executeQuery(sql);
      return DONE;
    }
    return plain.executeUpdate(sql, Statement.RETURN_GENERATED_KEYS);
  }

  private Object read(Slot slot, int choice) throws SQLException {
    if (slot.rows == null) {
      slot.rows = slot.statement.getResultSet();
    }
    if (slot.rows == null && shop.isEmbedded() && !slot.inserted) {
      return DONE; // Derby's keys would be an earlier borrower's, and HSQLDB's a shared object.
    } else if (slot.rows == null) {
      slot.inserted = false;
      return slot.text.sql().startsWith("{")
          ? ((CallableStatement) slot.statement).getObject(1)
          : Outcome.rows(slot.statement.getGeneratedKeys(), 99);
    }
    return switch (choice % 8) {
      case 0 -> {
        slot.rows.close();
        yield DONE;
      }
      case 1 -> slot.rows.last() + " " + slot.rows.getRow();
      case 2 -> slot.rows.isClosed() + " " + slot.rows.getHoldability();
      case 3, 4 -> Outcome.rows(slot.rows, 1);
      default -> Outcome.rows(slot.rows, 99);
    };
  }

  private Object addBatch(Slot slot, int choice) throws SQLException {
    // HSQLDB refuses to execute a statement whose batch was cleared, which no replay repeats.
    if (choice % 9 == 8 && shop.server != HSQLDB) {
      slot.statement.clearBatch();
    } else if (!slot.plain) {
      slot.prepared().addBatch();
    } else {
      slot.statement.addBatch(binder.inline(shop.texts.get(1 + choice % 5), choice));
    }
    return DONE;
  }

  private Object setOption(Statement statement, int choice) throws SQLException {
    int value = choice / 12 % 5 - 1;
    switch (choice % 12) {
      case 0 -> statement.setMaxRows(value);
      case 1 -> statement.setMaxFieldSize(value);
      case 2 -> statement.setQueryTimeout(value * 100);
      case 3 -> statement.setFetchDirection(ResultSet.FETCH_FORWARD + value);
      case 4 -> statement.setPoolable(value > 0);
      case 5 -> {
        // SQLite's driver would count the result that Sluice takes, and the application has not.
        if (shop.server != SQLITE) {
          statement.closeOnCompletion();
        }
      }
      case 6 -> statement.setFetchSize(Integer.MIN_VALUE);
      case 7 -> statement.clearWarnings();
      case 8 -> statement.cancel();
      default -> statement.setFetchSize(value);
    }
    return DONE;
  }

  private Object ask(Statement statement, int choice) throws SQLException {
    return switch (choice % 12) {
      case 0 -> statement.getMaxRows();
      case 1 -> statement.getMaxFieldSize();
      case 2 -> statement.getQueryTimeout();
      case 3 -> statement.getFetchDirection();
      case 4 -> statement.isPoolable();
      case 5 -> statement.isCloseOnCompletion() + " " + statement.getResultSetHoldability();
      case 6 -> statement.getFetchSize();
      case 7 -> statement.isClosed();
      case 8 -> statement.getUpdateCount();
      case 9 -> statement.getResultSet() == null;
      default -> statement.getWarnings();
    };
  }

  private Object nextResult(Slot slot, int choice) throws SQLException {
    slot.rows = null;
    boolean rows =
        choice % 4 == 0
            ? slot.statement.getMoreResults()
            : slot.statement.getMoreResults(choice % 4);
    return rows + " " + slot.statement.getUpdateCount();
  }

  private Object close(int place) throws SQLException {
    Slot slot = slots[place];
    slots[place] = null;
    slot.statement.close();
    List<Object> closed = new ArrayList<>(List.of(slot.statement.isClosed()));
    closed.add(slot.rows != null && slot.rows.isClosed());
    closed.add(Outcome.of(() -> execute(slot, 0)));
    return closed;
  }

  private Object setState(int choice) throws SQLException {
    boolean on = choice / 10 % 3 == 0;
    switch (choice % 10) {
      case 0 -> connection.setReadOnly(on);
      case 1 -> {
        if (shop.keepsSessions()) {
          connection.setTransactionIsolation(1 << choice / 10 % 5);
        }
      }
      case 2 -> connection.setHoldability(1 + choice / 10 % 3);
      case 3, 4 -> use(on ? shop.home : shop.other);
      case 5 -> {
        if (shop.server == MARIADB) {
          connection.setSchema("ignored");
        } else {
          connection.setCatalog("ignored");
        }
      }
      case 6 -> connection.setNetworkTimeout(Runnable::run, on ? 0 : 90_000);
      default -> connection.setAutoCommit(on);
    }
    return DONE;
  }

  private Object use(String schema) throws SQLException {
    shop.use(connection, schema);
    return DONE;
  }

  private Object ask(int choice) throws SQLException {
    return switch (choice % 9) {
      case 7 -> connection.getNetworkTimeout();
      case 0 -> connection.getAutoCommit();
      case 1 -> connection.isReadOnly();
      case 2 -> connection.getTransactionIsolation();
      case 3 -> connection.getHoldability();
      case 4 -> connection.getCatalog();
      case 5 -> connection.getSchema();
      case 6 -> connection.getMetaData().getMaxColumnsInTable() + " " + connection.isValid(0);
      default -> connection.getWarnings();
    };
  }

  private Object transaction(int choice) throws SQLException {
    switch (savepoint == null ? choice % 4 : choice % 7) {
      case 0, 1 -> connection.commit();
      case 2 -> connection.rollback();
      case 3 -> savepoint = connection.setSavepoint("here");
      case 4 -> connection.releaseSavepoint(savepoint);
      default -> connection.rollback(savepoint);
    }
    return DONE;
  }

  private Object reconnect() throws Exception {
    String left = leave();
    connection = source.connect();
    return left;
  }

  /** Closes the connection, and tells what state it had, and what state it left. */
  String leave() throws Exception {
    for (int i = 0; i < slots.length; i++) {
      if (slots[i] != null) {
        slots[i].statement.close();
      }
      slots[i] = null;
    }
    savepoint = null;
    String state = shop.state(connection);
    state +=
        Outcome.of(
            () -> {
              connection.close();
              return DONE;
            });
    if (!connection.isClosed()) { // Derby refuses to close inside a transaction.
      connection.rollback();
      connection.close();
    }
    return state + source.leftOver();
  }
}
