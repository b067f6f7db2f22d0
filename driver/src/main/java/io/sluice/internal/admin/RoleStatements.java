package io.sluice.internal.admin;

import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.Scripts;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What some of the database's own statements would do to roles, if all of them succeeded. */
final class RoleStatements {
  private static final Set<String> ROLE_WORDS = Set.of("ROLE", "USER", "GROUP", "LOGIN");
  private static final Set<String> RUN_CODE = Set.of("BEGIN", "EXECUTE", "SET");
  private static final Pattern IN_CODE =
      Pattern.compile("(?i)\\b(drop|rename|alter)\\s++(role|user|group|login)\\b");

  /** For each name that a role loses, the name that it ends up with, or null if it is dropped. */
  final Map<String, @Nullable String> successors = new HashMap<>();

  /** Those of these names that another role then takes. */
  final Set<String> reused = new HashSet<>();

  /**
   * Whether roles may be affected whose names are parameters, or are inside a block or a string.
   */
  boolean incomplete;

  /** Whether the server could take part of the code for a comment or a string, or the reverse. */
  boolean inDoubt;

  /**
   * Whether a statement could succeed, for someone with no rights over a user, and leave that user
   * as it is. Outside PostgreSQL a role may be another thing of the same name, and SQL Server
   * accepts any statement under {@code SET NOEXEC ON}.
   */
  boolean mayDoNothing;

  /** For each name that a role has been renamed to, its first one. */
  private final Map<String, String> firstNames = new HashMap<>();

  private final String currentUser;

  RoleStatements(List<String> texts, Lexicon lexicon, String currentUser) {
    this.currentUser = currentUser;
    for (String text : texts) {
      inDoubt |= !Scripts.isBeyondDoubt(text, lexicon);
      for (String statement : Scripts.statements(text, lexicon)) {
        try {
          read(new Words(statement, lexicon, 0, 0, null));
        } catch (SQLException noPlainName) {
          incomplete = true;
        }
      }
    }
  }

  private void read(Words in) throws SQLException {
    String verb = in.next().term();
    boolean postgres = in.lexicon == Lexicon.POSTGRESQL;
    boolean runsCode = RUN_CODE.contains(verb) || (postgres && verb.equals("DO"));
    incomplete |= runsCode && IN_CODE.matcher(in.sql).find();
    boolean replaces = in.take("OR", "REPLACE");
    String object = in.next().term();
    // SQL Server's users and roles belong to one database, and are not who connects.
    if (in.lexicon == Lexicon.SQLSERVER ? !object.equals("LOGIN") : !ROLE_WORDS.contains(object)) {
      return;
    }
    mayDoNothing |= !postgres && !object.equals("USER");
    if (!in.take("IF", "EXISTS")) {
      in.take("IF", "NOT", "EXISTS");
    }
    switch (verb) {
      case "CREATE" -> {
        String name = name(in);
        if (replaces) {
          move(name, null);
        }
        taken(name);
      }
      case "DROP" -> {
        do {
          move(name(in), null);
        } while (skipPast(in, ","));
      }
      case "RENAME" -> {
        do {
          String from = name(in);
          skipPast(in, "TO");
          move(from, name(in));
        } while (skipPast(in, ","));
      }
      case "ALTER" -> {
        if (in.term(1).equals("RENAME") || in.term(2).equals("NAME")) {
          String from = name(in);
          if (in.take("RENAME", "TO") || in.take("WITH", "NAME", "=")) {
            move(from, name(in));
          }
        }
      }
      default -> {}
    }
  }

  private String name(Words in) throws SQLException {
    return in.take("CURRENT_USER") ? currentUser : in.name("a role's name");
  }

  /** Passes over a MySQL account's host, and options such as CASCADE. */
  private static boolean skipPast(Words in, String term) {
    while (!in.atEnd()) {
      if (in.next().term().equals(term)) {
        return true;
      }
    }
    return false;
  }

  private void move(String from, @Nullable String to) {
    String first = firstNames.remove(from);
    if (first == null && successors.containsKey(from)) {
      return; // The role that had this name at first has already lost it.
    }
    first = first == null ? from : first;
    successors.put(first, to);
    if (to != null) {
      firstNames.put(to, first);
      taken(to);
    }
  }

  private void taken(String name) {
    if (successors.containsKey(name)) {
      reused.add(name);
    }
  }
}
