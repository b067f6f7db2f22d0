package io.sluice.internal.jdbc;

import io.sluice.internal.engine.SqlFunction;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a statement that the driver has not seen, so that it can wait without a connection.
 * It records the calls that only set something, and makes them in the same order when the statement
 * is opened. Any other call opens it.
 */
final class DeferredStatement implements InvocationHandler {
  /** A call with copies of its arguments, and the parameter's value as the application gave it. */
  private record Pending(RecordedCall copy, @Nullable Object given) {}

  /** The driver's statement, made before its owner needed it. */
  private record Early(Connection on, Statement statement) {}

  private final LazyConnection connection;
  private final QueuedStatement owner;
  private final SqlFunction<Connection, Statement> opener;
  private final List<Pending> calls = new ArrayList<>();
  private @Nullable DeferredStatement previous;
  private @Nullable Early early;
  private boolean opening;
  private int maxRows;

  /** {@code previous} is the connection's last such statement, if it has not borrowed since. */
  DeferredStatement(
      LazyConnection connection,
      QueuedStatement owner,
      SqlFunction<Connection, Statement> opener,
      @Nullable DeferredStatement previous) {
    this.connection = connection;
    this.owner = owner;
    this.opener = opener;
    this.previous = firstUnclosed(previous);
  }

  private static @Nullable DeferredStatement firstUnclosed(@Nullable DeferredStatement from) {
    DeferredStatement each = from;
    while (each != null && each.owner.wasClosed()) {
      each = each.previous;
    }
    return each;
  }

  /** Whether this statement or an earlier one is open. */
  boolean anyUnclosed() {
    return firstUnclosed(this) != null;
  }

  /**
   * Has the driver make this statement and the earlier ones, before anything changes what their
   * names mean. Their owners may be in use on other threads, so each takes its own over later.
   */
  void prepareAllOn(Connection real) {
    for (DeferredStatement each = this; each != null; ) {
      if (!each.opening && !each.owner.wasClosed()) {
        try {
          each.early = new Early(real, each.opener.apply(real));
        } catch (SQLException | RuntimeException e) {
          each.early = null; // Its owner gets the error when it tries for itself.
        }
      }
      DeferredStatement next = each.previous;
      each.previous = null;
      each = next;
    }
  }

  Statement proxy() {
    return RecordedCall.proxy(owner.type(), this);
  }

  /**
   * Borrows if need be. If a recorded call fails the rest are still made, as they would have been.
   */
  Statement open() throws SQLException {
    owner.checkOpen();
    opening = true;
    Connection borrowed = connection.real();
    Early made = early;
    Statement real = made != null && made.on == borrowed ? made.statement : opener.apply(borrowed);
    owner.adopt(real);
    Exception first = null;
    for (Pending call : calls) {
      try {
        replay(call, real);
      } catch (SQLException | RuntimeException e) {
        first = first == null ? e : first;
      }
    }
    if (first instanceof SQLException failure) {
      throw failure;
    } else if (first instanceof RuntimeException failure) {
      throw failure;
    }
    return real;
  }

  /** Some drivers keep the object that they are given, and see what is done to it afterwards. */
  private static void replay(Pending call, Statement real) throws SQLException {
    if (call.given != null && Objects.deepEquals(call.given, call.copy.arguments()[1])) {
      call.copy.arguments()[1] = call.given;
    }
    call.copy.replayOn(real);
  }

  /** Called when the owner is closed without having been opened. */
  void discard() throws SQLException {
    Early made = early;
    if (made != null) {
      made.statement.close();
    }
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given)
      throws SQLException {
    owner.checkOpen();
    @Nullable Object[] arguments = given == null ? RecordedCall.NO_ARGUMENTS : given;
    String name = method.getName();
    if (name.equals("getWarnings")
        || name.equals("clearWarnings")
        || name.equals("getConnection")) {
      return null;
    }
    if (connection.borrowed() == null) {
      if (record(method, arguments)) {
        return null;
      }
      Object known = arguments.length == 0 ? answer(name) : null;
      if (known != null) {
        return known;
      }
    }
    Statement real = open();
    if (arguments.length > 1 && arguments[1] instanceof DeferredArray array) {
      arguments[1] = array.delegate();
    }
    return RecordedCall.invoke(real, method, arguments);
  }

  /** Returns false for a call that must go to the driver now. */
  private boolean record(Method method, @Nullable Object[] arguments) throws SQLException {
    Deferral deferral = Deferral.of(method, arguments, owner.type(), maxRows);
    if (deferral == Deferral.NEVER) {
      return false;
    }
    @Nullable Object[] copies = arguments.length > 1 ? arguments.clone() : arguments;
    if (arguments.length > 1 && !Snapshots.replaceAll(copies)) {
      return false;
    }
    RecordedCall call = new RecordedCall(method, copies);
    if (deferral == Deferral.IF_SUPPORTED && !isSupported(call)) {
      return false;
    }
    if (method.getName().equals("setMaxRows") && arguments[0] instanceof Integer rows) {
      maxRows = rows;
    }
    calls.add(new Pending(call, arguments.length > 1 ? arguments[1] : null));
    return true;
  }

  /**
   * Tries the first call of each kind in a pool on a statement that is thrown away. Frameworks find
   * out what a driver supports by catching this error, so it must come on time.
   *
   * @return false if there was no statement to try it on
   */
  private boolean isSupported(RecordedCall call) throws SQLException {
    Object kind = Deferral.kind(call);
    if (connection.facts.get(kind) == null && connection.peek(real -> rehearse(call, real))) {
      connection.facts.put(kind, true);
      return true;
    }
    return connection.facts.get(kind) != null;
  }

  private boolean rehearse(RecordedCall call, Connection real) throws SQLException {
    Statement trial;
    try {
      trial = opener.apply(real);
    } catch (SQLException e) {
      return false; // Perhaps only for want of the application's schema.
    }
    try (trial) {
      call.replayOn(trial);
      return true;
    }
  }

  private @Nullable Object answer(String getter) {
    Optional<Object> usual = connection.facts.get(getter);
    Object value = usual == null ? null : usual.orElse(null);
    String setter = "s".concat(getter.substring(1));
    for (Pending call : calls) {
      if (call.copy.method().getName().equals(setter)) {
        // The other options are hints, which a driver may ignore or adjust.
        boolean binding = getter.equals("getMaxRows") || getter.equals("getQueryTimeout");
        value = binding ? call.copy.arguments()[0] : null;
      }
    }
    return value;
  }
}
