package io.sluice.internal.sql;

import static io.sluice.internal.sql.Statements.END;
import static io.sluice.internal.sql.Trait.BEGINS;
import static io.sluice.internal.sql.Trait.DDL;
import static io.sluice.internal.sql.Trait.ENDS;
import static io.sluice.internal.sql.Trait.ETL;
import static io.sluice.internal.sql.Trait.EXPLAINABLE;
import static io.sluice.internal.sql.Trait.GLOBAL_LOCK;
import static io.sluice.internal.sql.Trait.GLOBAL_UNLOCK;
import static io.sluice.internal.sql.Trait.INSERT_VALUES;
import static io.sluice.internal.sql.Trait.LOCK;
import static io.sluice.internal.sql.Trait.MANAGED;
import static io.sluice.internal.sql.Trait.RESETS;
import static io.sluice.internal.sql.Trait.SELECT_FAMILY;
import static io.sluice.internal.sql.Trait.SESSION_UNLOCK;
import static io.sluice.internal.sql.Trait.SESSION_UNLOCK_ALL;
import static io.sluice.internal.sql.Trait.TABLE_LOCK;
import static io.sluice.internal.sql.Trait.TABLE_UNLOCK;
import static io.sluice.internal.sql.Trait.TRIES_SESSION_LOCK;
import static io.sluice.internal.sql.Trait.TUNABLE;
import static io.sluice.internal.sql.Trait.WRITES_OR_LOCKS;

import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;

/** Finds one statement's kind and traits, in one pass over its terms. */
final class Classifier {
  private static final Set<String> QUERY_STARTS =
      Set.of("SELECT", "VALUES", "TABLE", "WITH", "INSERT", "REPLACE", "UPDATE", "DELETE", "MERGE");

  /** What CREATE and ALTER can define without running the queries in it. */
  private static final Set<String> STORES_CODE =
      Chars.words(
          """
          ALIAS EVENT FUNCTION MACRO PACKAGE POLICY PRIVILEGES PROC PROCEDURE PUBLICATION RULE SCHEMA
          TASK TRIGGER TYPE VIEW""");

  private final Statements in;
  private final Set<Trait> traits = EnumSet.noneOf(Trait.class);
  private Kind kind = Kind.OTHER;

  private Classifier(Statements in) {
    this.in = in;
  }

  /** Classifies the statement at whose first term the cursor stands. */
  static Classification classify(Statements in) {
    Classifier classifier = new Classifier(in);
    classifier.statement();
    return new Classification(classifier.kind, classifier.traits);
  }

  private void statement() {
    switch (in.term()) {
      case "EXPLAIN", "DESCRIBE", "DESC" -> {
        if (analyzes()) {
          wrapped();
        }
      }
      case "ANALYZE", "ANALYSE" -> { // MariaDB's ANALYZE SELECT runs the query.
        add(MANAGED);
        if (skipTo(QUERY_STARTS) && !in.term().equals("TABLE")) {
          wrapped();
        }
      }
      case "SET" -> {
        if (in.next().equals("STATEMENT") && skipTo(Set.of("FOR"))) {
          in.next();
          wrapped();
        } else {
          queueIfQueries();
        }
      }
      default -> command();
    }
  }

  /** Reads a statement that the words before it run. */
  private void wrapped() {
    command();
    add(MANAGED);
    traits.remove(EXPLAINABLE);
    traits.remove(TUNABLE);
  }

  /** Reads EXPLAIN's options, and says whether they run the statement. */
  private boolean analyzes() {
    boolean analyzes = false;
    while (!in.next().equals(END) && !QUERY_STARTS.contains(in.term())) {
      switch (in.term()) {
        case "ANALYZE", "ANALYSE" -> analyzes = true;
        case "FALSE", "OFF" -> analyzes &= !in.previous().startsWith("ANALY");
        case "CREATE", "DECLARE", "EXECUTE", "REFRESH" -> {
          return analyzes;
        }
        default -> {}
      }
    }
    return analyzes;
  }

  private void command() {
    // Parentheses, and the start of the JDBC escapes {call p} and {? = call p}.
    while (in.term().length() == 1 && "({?=".contains(in.term())) {
      in.next();
    }
    if (in.lexicon().vocabulary.isControl(in.term())) {
      queueIfQueries();
      return;
    }
    switch (in.term()) {
      case "SELECT", "VALUES", "TABLE", "WITH", "FROM" -> query();
      case "INSERT", "REPLACE", "UPDATE", "DELETE", "MERGE" -> query();
      case "CALL", "EXEC" -> {
        kind = Kind.CALL;
        opaqueCode();
      }
      case "DO", "EXECUTE", "LOAD", "<" -> opaqueCode();
      case "COPY" -> copy();
      case "DECLARE" -> declare();
      case "REFRESH" -> add(MANAGED, WRITES_OR_LOCKS, ETL);
      case "CREATE" -> create();
      case "ALTER" -> alter();
      case "DROP", "TRUNCATE", "RENAME", "COMMENT", "GRANT", "REVOKE", "DENY" ->
          add(DDL, WRITES_OR_LOCKS);
      case "LOCK" -> lock();
      case "UNLOCK" -> unlock();
      case "FLUSH" -> flush();
      case "DISCARD" -> {
        if (in.next().equals("ALL")) {
          add(SESSION_UNLOCK_ALL, RESETS);
        }
      }
      case "RESET" -> addIf(in.next().equals("ALL"), RESETS);
      case "BEGIN" -> begin();
      case "START" -> {
        if (in.next().equals("TRANSACTION")) {
          beginTransaction();
        } else {
          add(MANAGED);
        }
      }
      case "COMMIT", "ROLLBACK", "END", "ABORT" -> finish();
      case "PREPARE" -> add(in.next().equals("TRANSACTION") ? ENDS : MANAGED);
      case "XA" -> xa();
      case "SAVEPOINT", "RELEASE", "SHOW", "USE" -> queueIfQueries();
      case END -> add(MANAGED);
      default -> unknown();
    }
  }

  /** For a command that does no work itself, such as the SET of {@code SET @n = (SELECT …)}. */
  private void queueIfQueries() {
    StatementBodyScanner clauses = StatementBodyScanner.read(in, traits);
    if (clauses.hasSubquery() || (clauses.callsRoutine() && !traits.contains(DDL))) {
      add(MANAGED, SELECT_FAMILY);
    }
  }

  private void unknown() {
    add(MANAGED);
    StatementBodyScanner clauses = StatementBodyScanner.read(in, traits);
    addIf(clauses.modifies(), WRITES_OR_LOCKS);
    addIf(clauses.hasSubquery(), clauses.modifies() ? ETL : SELECT_FAMILY);
  }

  private void query() {
    StatementBodyScanner clauses = StatementBodyScanner.read(in, traits);
    kind = clauses.kind();
    add(EXPLAINABLE);
    if (clauses.onlyConstants()) {
      return;
    }
    add(MANAGED, TUNABLE);
    addIf(kind == Kind.SELECT, SELECT_FAMILY);
    if (clauses.modifies()) {
      add(WRITES_OR_LOCKS);
      addIf(clauses.hasQuery(), ETL);
      addIf(kind == Kind.INSERT && !clauses.hasQuery(), INSERT_VALUES);
    }
  }

  private void opaqueCode() {
    add(MANAGED, WRITES_OR_LOCKS);
    StatementBodyScanner.read(in, traits);
  }

  private void copy() {
    add(MANAGED);
    boolean ofQuery = in.next().equals("(");
    addIf(
        ofQuery
            ? StatementBodyScanner.read(in, traits).modifies()
            : skipTo(Set.of("FROM", "TO")) && in.term().equals("FROM"),
        WRITES_OR_LOCKS);
  }

  private void declare() {
    if (in.blocks().inBody()) {
      opaqueCode();
    } else if (skipTo(Set.of("CURSOR")) && skipTo(Set.of("FOR"))) {
      kind = Kind.SELECT;
      add(MANAGED, SELECT_FAMILY, EXPLAINABLE);
      StatementBodyScanner.read(in, traits);
    } else {
      add(MANAGED, WRITES_OR_LOCKS);
    }
  }

  /** A table or a materialized view runs the query that defines it, and an unknown object may. */
  private void create() {
    add(DDL, WRITES_OR_LOCKS);
    if (skipToObject()) {
      boolean table = in.term().equals("TABLE") || in.term().equals("MATERIALIZED");
      in.next();
      StatementBodyScanner clauses = StatementBodyScanner.read(in, traits);
      if (table && clauses.hasQuery()) {
        add(MANAGED, SELECT_FAMILY, ETL, EXPLAINABLE, TUNABLE);
      } else if (clauses.hasSubquery()) {
        add(MANAGED, SELECT_FAMILY, ETL);
      }
    }
  }

  private void alter() {
    if (!in.next().equals("SESSION")) { // Oracle's SET.
      add(DDL, WRITES_OR_LOCKS);
      if (skipToObject()) {
        in.next();
        queueIfQueries();
      }
    }
  }

  /** Passes over DDL's modifiers. Returns false if the statement only stores code. */
  private boolean skipToObject() {
    for (; !STORES_CODE.contains(in.term()); in.next()) {
      switch (in.term()) {
        case END, "TABLE", "MATERIALIZED", "INDEX", "AS" -> {
          return true;
        }
        default -> {}
      }
    }
    return false;
  }

  private boolean hasTableLocks() {
    return in.lexicon().has(Syntax.SESSION_TABLE_LOCKS);
  }

  private void lock() {
    add(MANAGED, WRITES_OR_LOCKS, LOCK);
    if (hasTableLocks()) {
      add(in.next().equals("INSTANCE") ? TRIES_SESSION_LOCK : TABLE_LOCK);
    }
  }

  private void unlock() {
    if (in.next().equals("INSTANCE")) {
      add(SESSION_UNLOCK);
    } else {
      add(TABLE_UNLOCK, GLOBAL_UNLOCK);
    }
  }

  private void flush() {
    add(MANAGED);
    if (hasTableLocks() && skipTo(Set.of("TABLE", "TABLES"))) {
      Trait lock = in.next().equals("WITH") ? GLOBAL_LOCK : TABLE_LOCK;
      addIf(skipTo(Set.of("LOCK", "EXPORT")), lock);
    }
  }

  private void begin() {
    in.next();
    if (in.blocks().inBody()) {
      opaqueCode();
    } else if (in.blocks().beginsTransaction()) {
      beginTransaction();
    } else {
      queueIfQueries();
    }
  }

  private void beginTransaction() {
    add(BEGINS);
    addIf(hasTableLocks(), TABLE_UNLOCK);
  }

  private void finish() {
    boolean rollback = in.term().equals("ROLLBACK");
    if (rollback && in.lexicon().has(Syntax.OPTIONAL_SEMICOLONS)) {
      in.next();
      addIf(in.next().equals(END), ENDS); // ROLLBACK TRAN with a name may go to a savepoint.
    } else if (!skipTo(Set.of("TO", "PREPARED", "CHAIN"))) {
      add(ENDS);
    } else if (in.term().equals("CHAIN")) {
      add(in.previous().equals("NO") ? ENDS : BEGINS);
    }
  }

  private void xa() {
    switch (in.next()) {
      case "START", "BEGIN" -> add(BEGINS);
      case "COMMIT", "ROLLBACK" -> add(ENDS);
      default -> {}
    }
  }

  private boolean skipTo(Set<String> terms) {
    while (!in.term().equals(END) && !terms.contains(in.term())) {
      in.next();
    }
    return !in.term().equals(END);
  }

  private void add(Trait... more) {
    Collections.addAll(traits, more);
  }

  private void addIf(boolean condition, Trait trait) {
    if (condition) {
      traits.add(trait);
    }
  }
}
