package io.sluice.internal.sql;

import static io.sluice.internal.sql.Trait.SESSION_LOCK;
import static io.sluice.internal.sql.Trait.SESSION_UNLOCK;
import static io.sluice.internal.sql.Trait.SESSION_UNLOCK_ALL;
import static io.sluice.internal.sql.Trait.TRIES_SESSION_LOCK;
import static io.sluice.internal.sql.Trait.WRITES_OR_LOCKS;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The words that mean something to Sluice in one {@link Lexicon} alone. */
final class Vocabulary {
  static final Vocabulary NONE = new Vocabulary();

  static final Vocabulary POSTGRESQL =
      new Vocabulary()
          .functions(SESSION_LOCK, "PG_ADVISORY_LOCK PG_ADVISORY_LOCK_SHARED")
          .functions(TRIES_SESSION_LOCK, "PG_TRY_ADVISORY_LOCK PG_TRY_ADVISORY_LOCK_SHARED")
          .functions(WRITES_OR_LOCKS, "PG_ADVISORY_XACT_LOCK PG_ADVISORY_XACT_LOCK_SHARED")
          .functions(WRITES_OR_LOCKS, "PG_TRY_ADVISORY_XACT_LOCK PG_TRY_ADVISORY_XACT_LOCK_SHARED")
          .functions(SESSION_UNLOCK, "PG_ADVISORY_UNLOCK PG_ADVISORY_UNLOCK_SHARED")
          .functions(SESSION_UNLOCK_ALL, "PG_ADVISORY_UNLOCK_ALL");

  static final Vocabulary MYSQL =
      new Vocabulary()
          .functions(TRIES_SESSION_LOCK, "GET_LOCK")
          .functions(SESSION_UNLOCK, "RELEASE_LOCK")
          .functions(SESSION_UNLOCK_ALL, "RELEASE_ALL_LOCKS");

  static final Vocabulary SQLSERVER =
      new Vocabulary()
          .tableHints(
              WRITES_OR_LOCKS,
              "UPDLOCK XLOCK HOLDLOCK TABLOCK TABLOCKX SERIALIZABLE REPEATABLEREAD")
          .procedures(TRIES_SESSION_LOCK, "SP_GETAPPLOCK")
          .procedures(SESSION_UNLOCK, "SP_RELEASEAPPLOCK")
          .control("IF ELSE END RETURN PRINT RAISERROR DECLARE SAVE CLOSE DEALLOCATE");

  static final Vocabulary ORACLE =
      new Vocabulary()
          .procedures(TRIES_SESSION_LOCK, "DBMS_LOCK.REQUEST")
          .procedures(SESSION_UNLOCK, "DBMS_LOCK.RELEASE");

  /** For an unknown database, which may have copied any of the others. */
  static final Vocabulary ALL_LOCKS =
      new Vocabulary().locksOf(POSTGRESQL).locksOf(MYSQL).locksOf(SQLSERVER).locksOf(ORACLE);

  private final Map<String, Trait> lockFunctions = new HashMap<>();
  private final Map<String, Trait> lockProcedures = new HashMap<>();
  private final Map<String, Trait> tableHints = new HashMap<>();
  private final Set<String> control = new HashSet<>();

  private Vocabulary() {}

  /** What the last of three terms in a row does to locks, if anything. */
  @Nullable Trait lock(String beforePrevious, String previous, String term) {
    if (term.equals("(")) {
      return lockFunctions.get(previous);
    } else if ((previous.equals("(") || previous.equals(",")) && tableHints.containsKey(term)) {
      return tableHints.get(term);
    } else if (lockProcedures.isEmpty()) {
      return null;
    }
    Trait trait = lockProcedures.get(term);
    return trait == null && previous.equals(".")
        ? lockProcedures.get(beforePrevious.concat(".").concat(term))
        : trait;
  }

  /** Whether a statement that starts with this word does no work, apart from its subqueries. */
  boolean isControl(String word) {
    return control.contains(word);
  }

  private Vocabulary functions(Trait trait, String names) {
    return put(lockFunctions, trait, names);
  }

  private Vocabulary tableHints(Trait trait, String names) {
    return put(tableHints, trait, names);
  }

  private Vocabulary procedures(Trait trait, String names) {
    return put(lockProcedures, trait, names);
  }

  private Vocabulary put(Map<String, Trait> locks, Trait trait, String words) {
    for (String word : Chars.words(words)) {
      locks.put(word, trait);
    }
    return this;
  }

  private Vocabulary control(String words) {
    control.addAll(Chars.words(words));
    return this;
  }

  private Vocabulary locksOf(Vocabulary other) {
    lockFunctions.putAll(other.lockFunctions);
    lockProcedures.putAll(other.lockProcedures);
    tableHints.putAll(other.tableHints);
    return this;
  }
}
