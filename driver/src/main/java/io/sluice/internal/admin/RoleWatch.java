package io.sluice.internal.admin;

import io.sluice.internal.config.ChangeResult;
import io.sluice.internal.config.ConfigException;
import io.sluice.internal.config.Setting;
import io.sluice.internal.config.Settings;
import io.sluice.internal.config.SettingsStore;
import io.sluice.internal.dialect.Roles;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.execution.Session;
import io.sluice.internal.runtime.Log;
import io.sluice.internal.sql.Kind;
import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Trait;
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
 * compared before and after. Where that cannot be read, the text decides only if it is one plain
 * statement. The right goes to a new name only if the catalog confirms the rename, or if the caller
 * could have granted it anyway.
 */
public final class RoleWatch {
  private static final Pattern ROLE_WORD = Pattern.compile("(?i)\\b(role|user|group|login)\\b");
  private static final String NOT_FOLLOWED =
      "A role may have been dropped or renamed, and Sluice still has its queue and superuser right"
          + " under the old name: {}";

  /**
   * What became of a name's role.
   *
   * @param successor its new name, or null if it was dropped
   * @param confirmed whether the catalog shows that new name to be the role's
   */
  private record Move(@Nullable String successor, boolean confirmed) {}

  private final Engine engine;
  private final Session session;
  private final RoleStatements statements;
  private final boolean alone;
  private final boolean bySuperuser;
  private final Roles before;

  /** On PostgreSQL a drop is part of a transaction, and a role's oid survives a rename. */
  private final boolean postgres;

  /** Whether the texts succeeded; null until they have run. */
  private @Nullable Boolean succeeded;

  private boolean mayBeRolledBack;

  private RoleWatch(Engine engine, Session session, RoleStatements statements, boolean alone)
      throws SQLException {
    this.engine = engine;
    this.session = session;
    this.statements = statements;
    this.alone = alone;
    this.postgres = session.dialect().lexicon() == Lexicon.POSTGRESQL;
    Set<String> superusers = session.router().settings().superusers();
    this.bySuperuser = session.gate().ask(() -> superusers.contains(session.verifiedRole()), false);
    this.before = session.gate().roles();
  }

  /** Whether a statement of this shape could drop or rename a role. It costs next to nothing. */
  public static boolean mayConcern(Shape shape) {
    return shape.has(Trait.DDL) || (shape.has(Trait.WRITES_OR_LOCKS) && shape.kind() == Kind.OTHER);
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
    if (!settings.namesRoles()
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
  public boolean settle(boolean lastSucceeded) {
    if (succeeded == null) {
      succeeded = lastSucceeded;
    }
    try {
      if (postgres
          && (session.inTransaction()
              || session.dialect().reportsTransaction(session.connection()))) {
        mayBeRolledBack = true;
        return false;
      }
      follow(before.areKnown() || postgres ? session.gate().roles() : Roles.UNKNOWN, succeeded);
    } catch (SQLException | ConfigException e) {
      // The application's statement has had its outcome, which an exception would misreport.
      Log.get().error(NOT_FOLLOWED, Log.oneLine(String.valueOf(e.getMessage())));
    }
    return true;
  }

  private void follow(Roles after, boolean ran) throws SQLException, ConfigException {
    boolean believed =
        ran
            && !mayBeRolledBack
            && !statements.inDoubt
            && (bySuperuser || (alone && !statements.mayDoNothing));
    if (!after.areKnown() && !(believed && alone && !statements.incomplete)) {
      if (ran) {
        Log.get().warn(NOT_FOLLOWED, "the database's list of roles could not be read");
      }
      return;
    }
    Settings settings = session.router().settings();
    Map<String, Move> moves = new HashMap<>();
    for (String name : namesIn(settings)) {
      boolean lost =
          (before.areKnown() && after.areKnown())
              ? hasLostItsRole(name, after, believed)
              : (ran && statements.successors.containsKey(name) && !after.include(name));
      if (lost) {
        moves.put(name, moveOf(name, after));
      }
    }
    if (!moves.isEmpty()) {
      ChangeResult saved = engine.change(store -> apply(moves, settings, store));
      if (saved.warning() != null) {
        Log.get().warn("A role was dropped or renamed. {}", saved.warning());
      }
    }
  }

  /** Without oids, only the text can tell that a name's one account is a new one. */
  private boolean hasLostItsRole(String name, Roles after, boolean believed) {
    Set<String> left = after.idsOf(name);
    return before.include(name)
        && (postgres
            ? Collections.disjoint(before.idsOf(name), left)
            : left.isEmpty() || (left.size() == 1 && believed && statements.reused.contains(name)));
  }

  private Move moveOf(String name, Roles after) {
    if (postgres && before.areKnown() && after.areKnown()) {
      return new Move(after.nameOf(before.idsOf(name)), true);
    }
    String successor = statements.successors.get(name);
    if (successor == null || !after.areKnown()) {
      return new Move(successor, false);
    }
    return after.include(successor)
        ? new Move(successor, before.areKnown() && !before.include(successor))
        : new Move(null, false);
  }

  /** Gives what each name has in {@code settings} to its successor, if there is one. */
  private ChangeResult apply(Map<String, Move> moves, Settings settings, SettingsStore store)
      throws ConfigException {
    Map<String, @Nullable String> edits = new HashMap<>();
    for (String name : moves.keySet()) {
      edits.put(Setting.ROLE_QUEUE.key(name), null);
      if (settings.superusers().contains(name)) {
        edits.put(Setting.ROLE_SUPERUSER.key(name), null);
      }
    }
    moves.forEach(
        (name, move) -> {
          String successor = move.successor();
          if (successor != null && settings.roles().containsKey(name)) {
            edits.put(Setting.ROLE_QUEUE.key(successor), settings.roles().get(name));
          }
          if (successor != null
              && settings.superusers().contains(name)
              && (move.confirmed() || bySuperuser)) {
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
