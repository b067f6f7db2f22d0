package io.sluice.internal.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Takes the calls for which a {@link DeferredStatement} has no method of its own. It puts off those
 * that only set something, answers the getters that it can, and opens the statement for the rest.
 */
final class CallRecorder implements InvocationHandler {
  private final DeferredStatement statement;
  private final LazyConnection connection;
  private final QueuedStatement owner;

  /** The argument of each call that had just one, by the method's name. */
  private final Map<String, @Nullable Object> options = new HashMap<>();

  CallRecorder(DeferredStatement statement, LazyConnection connection, QueuedStatement owner) {
    this.statement = statement;
    this.connection = connection;
    this.owner = owner;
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
    Statement real = statement.open();
    if (arguments.length > 1 && arguments[1] instanceof DeferredArray array) {
      arguments[1] = array.delegate();
    }
    return RecordedCall.invoke(real, method, arguments);
  }

  /** Returns false for a call that must go to the driver now. */
  private boolean record(Method method, @Nullable Object[] arguments) throws SQLException {
    int maxRows = options.get("setMaxRows") instanceof Integer rows ? rows : 0;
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
    if (arguments.length == 1) {
      options.put(method.getName(), arguments[0]);
    }
    Object given = arguments.length > 1 ? arguments[1] : null;
    statement.later(real -> replay(call, given, real));
    return true;
  }

  /** Some drivers keep the object that they are given, and see what is done to it afterwards. */
  private static void replay(RecordedCall copy, @Nullable Object given, Statement real)
      throws SQLException {
    if (given != null && Objects.deepEquals(given, copy.arguments()[1])) {
      copy.arguments()[1] = given;
    }
    copy.replayOn(real);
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
      trial = statement.opener.apply(real);
    } catch (SQLException e) {
      return false; // Perhaps only for want of the application's schema.
    }
    try (trial) {
      call.replayOn(trial);
      return true;
    }
  }

  private @Nullable Object answer(String getter) {
    Object set = options.get("s".concat(getter.substring(1)));
    if (set == null) {
      Optional<Object> usual = connection.facts.get(getter);
      return usual == null ? null : usual.orElse(null);
    }
    // The other options are hints, which a driver may ignore or adjust.
    return getter.equals("getMaxRows") || getter.equals("getQueryTimeout") ? set : null;
  }
}
