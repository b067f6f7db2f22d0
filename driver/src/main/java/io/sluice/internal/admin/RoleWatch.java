package io.sluice.internal.admin;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.config.ChangeResult;
import io.sluice.internal.config.ConfigException;
import io.sluice.internal.config.Setting;
import io.sluice.internal.config.Settings;
import io.sluice.internal.config.SettingsStore;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.execution.Session;
import io.sluice.internal.runtime.Log;
import io.sluice.internal.sql.Kind;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Trait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Makes a role's queue and superuser right follow it when the database drops or renames it.
 *
 * <p>The statement's text and success do not tell whether it did: it may be rolled back, fail after
 * a part of its list, or remove only one of a MySQL user's accounts. So the database's catalog is
 * compared before and after. The text decides only where the catalog cannot be read.
 */
public final class RoleWatch {
  private static final Pattern ROLE_WORD = Pattern.compile("(?i)\\b(role|user|group|login)\\b");
  private static final String ALREADY_ABORTED = "25P02";

  private final Engine engine;
  private final Session session;
  private final RoleStatements statements;
  private final boolean alone;
  private final @Nullable RoleCatalog catalog;
  private final @Nullable Map<String, Set<String>> before;

  private RoleWatch(Engine engine, Session session, RoleStatements statements, boolean alone)
      throws SQLException {
    this.engine = engine;
    this.session = session;
    this.statements = statements;
    this.alone = alone;
    this.catalog = RoleCatalog.of(session.dialect());
    this.before = accounts(isIdle());
  }

  /** Whether a statement of this shape could drop or rename a role. It costs next to nothing. */
  public static boolean mayConcern(Shape shape) {
    return shape.has(Trait.DDL) || (shape.has(Trait.WRITES) && shape.kind() == Kind.OTHER);
  }

  /** Whether a text of such a shape could. */
  public static boolean mayConcern(String sql) {
    return ROLE_WORD.matcher(sql).find();
  }

  /**
   * Call before the texts run. Returns null if they concern no role that has settings.
   *
   * @param alone whether the execution is of one statement
   */
  public static @Nullable RoleWatch begin(
      Engine engine, Session session, List<String> texts, boolean alone) throws SQLException {
    Settings settings = session.router().settings();
    if ((settings.roles().isEmpty() && settings.superusers().isEmpty())
        || session.isClosed()
        || session.passesThrough()
        || texts.stream().noneMatch(RoleWatch::mayConcern)) {
      return null;
    }
    RoleStatements statements =
        new RoleStatements(texts, session.dialect().lexicon(), session.settings().role());
    return statements.incomplete
            || !Collections.disjoint(namesIn(settings), statements.successors.keySet())
        ? new RoleWatch(engine, session, statements, alone)
        : null;
  }

  private static Set<String> namesIn(Settings settings) {
    Set<String> names = new HashSet<>(settings.superusers());
    names.addAll(settings.roles().keySet());
    return names;
  }

  /**
   * Call after the texts, and after each later statement, commit or rollback until it returns true.
   * Only PostgreSQL, where a drop is part of a transaction, needs more than the first call.
   */
  public boolean settle(boolean succeeded) {
    boolean transactional = catalog == RoleCatalog.POSTGRESQL && before != null;
    try {
      if (transactional && !isIdle()) {
        return false;
      }
      // Elsewhere a statement about roles commits, but one after it may begin a new transaction.
      boolean idle = transactional || (succeeded && alone);
      Map<String, Set<String>> after = before == null ? null : accounts(idle);
      Settings settings = session.router().settings();
      Map<String, @Nullable String> moves = new HashMap<>();
      for (String name : namesIn(settings)) {
        if (transactional && after != null) {
          Set<String> oids = accountsOf(name, requireNonNull(before));
          if (!oids.isEmpty() && Collections.disjoint(oids, accountsOf(name, after))) {
            moves.put(name, nameOf(oids, after));
          }
        } else if (hasLostItsRole(name, after, succeeded)) {
          moves.put(name, statements.successors.get(name));
        }
      }
      if (!moves.isEmpty()) {
        ChangeResult saved = engine.change(store -> apply(moves, settings, store));
        if (saved.warning() != null) {
          Log.get().warn("A role was dropped or renamed. {}", saved.warning());
        }
      }
    } catch (SQLException | ConfigException e) {
      // The application's statement has had its outcome, which an exception would misreport.
      Log.get()
          .error(
              "A role may have been dropped or renamed, and Sluice still has its queue and superuser"
                  + " right under the old name: {}",
              Log.oneLine(String.valueOf(e.getMessage())));
    }
    return true;
  }

  private boolean isIdle() throws SQLException {
    return !session.inTransaction() && !session.dialect().reportsTransaction(session.connection());
  }

  /** Null if the database does not tell. */
  private @Nullable Map<String, Set<String>> accounts(boolean idle) throws SQLException {
    Connection real = session.connection();
    try {
      return catalog == null ? null : catalog.read(real, idle);
    } catch (SQLException e) {
      if (catalog == RoleCatalog.POSTGRESQL && !ALREADY_ABORTED.equals(e.getSQLState())) {
        throw e; // It may have aborted the transaction.
      }
      return null;
    }
  }

  private boolean hasLostItsRole(
      String name, @Nullable Map<String, Set<String>> after, boolean succeeded) {
    if (before == null || after == null) {
      return succeeded && statements.successors.containsKey(name);
    }
    int left = accountsOf(name, after).size();
    return before.containsKey(name)
        && (left == 0 || (left == 1 && succeeded && statements.reused.contains(name)));
  }

  private static Set<String> accountsOf(String name, Map<String, Set<String>> all) {
    return all.getOrDefault(name, Set.of());
  }

  private static @Nullable String nameOf(Set<String> oids, Map<String, Set<String>> all) {
    for (Map.Entry<String, Set<String>> role : all.entrySet()) {
      if (!Collections.disjoint(oids, role.getValue())) {
        return role.getKey();
      }
    }
    return null;
  }

  /** Gives what each name has in {@code settings} to its successor, if there is one. */
  private static ChangeResult apply(
      Map<String, @Nullable String> moves, Settings settings, SettingsStore store)
      throws ConfigException {
    Map<String, @Nullable String> edits = new HashMap<>();
    for (String name : moves.keySet()) {
      edits.put(Setting.ROLE_QUEUE.key(name), null);
      if (settings.superusers().contains(name)) {
        edits.put(Setting.ROLE_SUPERUSER.key(name), null);
      }
    }
    moves.forEach(
        (name, successor) -> {
          if (successor != null && settings.roles().containsKey(name)) {
            edits.put(Setting.ROLE_QUEUE.key(successor), settings.roles().get(name));
          }
          if (successor != null && settings.superusers().contains(name)) {
            edits.put(Setting.ROLE_SUPERUSER.key(successor), "on");
          }
        });
    ChangeResult saved = store.change(edits);
    // A name that still has the right has it from the superusers list, which only "off" overrides.
    Map<String, String> revoked = new HashMap<>();
    for (String name : saved.settings().superusers()) {
      String key = Setting.ROLE_SUPERUSER.key(name);
      if (edits.containsKey(key) && edits.get(key) == null) {
        revoked.put(key, "off");
      }
    }
    return revoked.isEmpty() ? saved : store.change(revoked);
  }
}
