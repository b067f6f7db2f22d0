package io.sluice.internal.sql;

import static io.sluice.internal.sql.Statements.END;
import static io.sluice.internal.sql.Trait.BEGINS;
import static io.sluice.internal.sql.Trait.DDL;
import static io.sluice.internal.sql.Trait.ENDS;
import static io.sluice.internal.sql.Trait.ETL;
import static io.sluice.internal.sql.Trait.EXPLAINABLE;
import static io.sluice.internal.sql.Trait.INSERT_VALUES;
import static io.sluice.internal.sql.Trait.MANAGED;
import static io.sluice.internal.sql.Trait.RESETS;
import static io.sluice.internal.sql.Trait.SELECT_FAMILY;
import static io.sluice.internal.sql.Trait.SESSION_LOCK;
import static io.sluice.internal.sql.Trait.SESSION_UNLOCK;
import static io.sluice.internal.sql.Trait.SESSION_UNLOCK_ALL;
import static io.sluice.internal.sql.Trait.TUNABLE;
import static io.sluice.internal.sql.Trait.WRITES;

import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;

/** Finds one statement's kind and traits, in one pass over its terms. */
final class Classifier {
  private static final Set<String> QUERY_STARTS =
      Set.of("SELECT", "VALUES", "TABLE", "WITH", "INSERT", "REPLACE", "UPDATE", "DELETE", "MERGE");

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
          Clauses.read(in, traits);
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
    switch (in.term()) {
      case "SELECT", "VALUES", "TABLE", "WITH" -> query();
      case "INSERT", "REPLACE", "UPDATE", "DELETE", "MERGE" -> query();
      case "CALL", "EXEC" -> {
        kind = Kind.CALL;
        opaqueCode();
      }
      case "DO", "EXECUTE", "LOAD" -> opaqueCode();
      case "COPY" -> copy();
      case "DECLARE" -> declare();
      case "REFRESH" -> add(MANAGED, WRITES, ETL);
      case "CREATE" -> create();
      case "ALTER", "DROP", "TRUNCATE", "RENAME", "COMMENT", "GRANT", "REVOKE" -> add(DDL, WRITES);
      case "LOCK" -> lock();
      case "UNLOCK" -> add(SESSION_UNLOCK);
      case "DISCARD" -> {
        if (in.next().equals("ALL")) {
          add(SESSION_UNLOCK_ALL, RESETS);
        }
      }
      case "RESET" -> addIf(in.next().equals("ALL"), RESETS);
      case "BEGIN" -> begin();
      case "START" -> add(in.next().equals("TRANSACTION") ? BEGINS : MANAGED);
      case "COMMIT", "ROLLBACK", "END", "ABORT" -> finish();
      case "PREPARE" -> add(in.next().equals("TRANSACTION") ? ENDS : MANAGED);
      case "XA" -> xa();
      case "SAVEPOINT", "RELEASE", "SHOW", "USE" -> {}
      default -> add(MANAGED);
    }
  }

  private void query() {
    Clauses clauses = Clauses.read(in, traits);
    kind = clauses.kind();
    add(EXPLAINABLE);
    if (clauses.onlyConstants()) {
      return;
    }
    add(MANAGED, TUNABLE);
    addIf(kind == Kind.SELECT, SELECT_FAMILY);
    if (clauses.modifies()) {
      add(WRITES);
      addIf(clauses.hasQuery(), ETL);
      addIf(kind == Kind.INSERT && !clauses.hasQuery(), INSERT_VALUES);
    }
  }

  private void opaqueCode() {
    add(MANAGED, WRITES);
    Clauses.read(in, traits);
  }

  private void copy() {
    add(MANAGED);
    boolean ofQuery = in.next().equals("(");
    addIf(
        ofQuery
            ? Clauses.read(in, traits).modifies()
            : skipTo(Set.of("FROM", "TO")) && in.term().equals("FROM"),
        WRITES);
  }

  private void declare() {
    if (skipTo(Set.of("CURSOR")) && skipTo(Set.of("FOR"))) {
      kind = Kind.SELECT;
      add(MANAGED, SELECT_FAMILY, EXPLAINABLE);
      Clauses.read(in, traits);
    } else {
      add(MANAGED, WRITES);
    }
  }

  /** Only a table or a materialized view runs the query that defines it. */
  private void create() {
    add(DDL, WRITES);
    while (true) {
      switch (in.next()) {
        case "OR", "REPLACE", "GLOBAL", "LOCAL", "TEMP", "TEMPORARY" -> {}
        case "UNLOGGED", "CACHED", "MEMORY" -> {}
        case "TABLE", "MATERIALIZED" -> {
          in.next();
          if (Clauses.read(in, traits).hasQuery()) {
            add(MANAGED, SELECT_FAMILY, ETL, EXPLAINABLE, TUNABLE);
          }
          return;
        }
        default -> {
          return;
        }
      }
    }
  }

  private void lock() {
    add(MANAGED, WRITES);
    addIf(in.lexicon() == Lexicon.MYSQL, SESSION_LOCK);
  }

  private void begin() {
    in.next();
    if (in.inBlock()) {
      opaqueCode();
    } else {
      add(BEGINS);
    }
  }

  private void finish() {
    if (!skipTo(Set.of("TO", "PREPARED", "CHAIN"))) {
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
