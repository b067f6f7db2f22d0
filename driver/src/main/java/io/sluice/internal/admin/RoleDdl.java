package io.sluice.internal.admin;

import io.sluice.internal.admin.Words.Word;
import io.sluice.internal.config.Setting;
import io.sluice.internal.config.Settings;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** CREATE and ALTER ROLE, where they name a queue or make a superuser. */
final class RoleDdl {
  private static final Set<String> NOT_NAMES =
      Set.of("ALL", "CURRENT_USER", "CURRENT_ROLE", "SESSION_USER");

  private RoleDdl() {}

  /** Returns null if all of the statement is the database's. */
  static @Nullable Command parse(Words in) throws SQLException {
    String verb = in.next().term();
    if (verb.equals("DROP") || !(in.take("ROLE") || in.take("USER"))) {
      return null;
    }
    boolean alters = verb.equals("ALTER");
    in.take("IF", "NOT", "EXISTS");
    // PostgreSQL on RDS has a role of that name, so it is an option only right after the name.
    int option = in.term(1).equals("WITH") ? 2 : 1;
    boolean grants = in.term(option).equals("RDS_SUPERUSER");
    if (alters && (grants || in.term(option).equals("NORDS_SUPERUSER"))) {
      String role = role(in);
      in.take("WITH");
      in.next();
      in.expectEnd();
      return superuser(role, grants);
    }
    for (int i = 1; !in.term(i).isEmpty(); i++) {
      if (in.term(i).equals("RESOURCE") && in.term(i + 1).equals("QUEUE")) {
        return assignment(in, alters);
      }
    }
    return null;
  }

  private static String role(Words in) throws SQLException {
    if (NOT_NAMES.contains(in.term(0))) {
      throw in.expected("a role's name");
    }
    String role = in.name("a role's name");
    if (in.take("@")) { // Sluice knows a MySQL account by its user alone.
      in.key("a host");
    }
    return role;
  }

  private static Command superuser(String role, boolean grants) throws SQLException {
    if (role.contains(",")) {
      throw Failure.BAD_VALUE.because("the superusers setting cannot hold a name with a comma");
    }
    return caller ->
        caller.change(
            "ALTER ROLE",
            store -> store.change(Map.of(Setting.ROLE_SUPERUSER.key(role), grants ? "on" : "off")));
  }

  private static Command assignment(Words in, boolean alters) throws SQLException {
    String role = role(in);
    int afterName = in.peek(-1).end();
    in.take("WITH");
    Word firstOption = in.peek(0);
    while (!in.take("RESOURCE", "QUEUE")) {
      if (in.next().term().isEmpty()) {
        throw in.expected("RESOURCE QUEUE");
      }
    }
    Word clause = in.peek(-2);
    String queue = in.name("a queue's name");
    boolean onlyOption = clause.equals(firstOption) && in.atEnd();
    String rest =
        in.sql.substring(0, onlyOption ? afterName : clause.start())
            + in.sql.substring(in.peek(-1).end());
    while (!in.atEnd()) {
      if (in.take("RESOURCE", "QUEUE")) {
        throw Failure.SYNTAX.because("conflicting or redundant options: RESOURCE QUEUE");
      }
      in.next();
    }
    Client.Text forDatabase =
        alters && onlyOption ? null : new Client.Text(rest, List.of(), in.parameters());
    return caller ->
        assign(caller, alters ? "ALTER ROLE" : "CREATE ROLE", role, queue, forDatabase);
  }

  private static Answer assign(
      Caller caller, String statement, String role, String queue, Client.@Nullable Text rest)
      throws SQLException {
    if (rest != null) {
      caller.requireRightToChange(statement);
      checked(queue, caller.settings());
      caller.connection().send(rest);
    }
    return caller.change(
        statement,
        store ->
            store.change(
                Collections.singletonMap(
                    Setting.ROLE_QUEUE.key(role), checked(queue, store.current()))));
  }

  private static @Nullable String checked(String queue, Settings settings) throws SQLException {
    if (queue.equals(Settings.NO_QUEUE)) {
      return null;
    }
    QueueDdl.requireQueue(queue, settings);
    return queue;
  }
}
