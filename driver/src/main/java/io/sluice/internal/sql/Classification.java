package io.sluice.internal.sql;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The kind and traits of a text. */
record Classification(Kind kind, Set<Trait> traits) {
  /** What a text has as soon as one of its statements does. */
  private static final Set<Trait> SHARED =
      EnumSet.of(
          Trait.WRITES_OR_LOCKS,
          Trait.DDL,
          Trait.RESETS,
          Trait.SESSION_LOCK,
          Trait.TRIES_SESSION_LOCK,
          Trait.SESSION_UNLOCK,
          Trait.SESSION_UNLOCK_ALL);

  static Classification of(String sql, Lexicon lexicon, boolean unsure) {
    Statements statements = new Statements(sql, lexicon);
    Classification all =
        statements.nextStatement()
            ? Classifier.classify(statements)
            : new Classification(Kind.OTHER, EnumSet.noneOf(Trait.class));
    while (statements.nextStatement()) {
      all = all.followedBy(Classifier.classify(statements));
    }
    if (unsure || all.traits.contains(Trait.MULTI)) {
      all.traits.remove(Trait.EXPLAINABLE);
      all.traits.remove(Trait.TUNABLE);
    }
    // Taking a text apart at a semicolon that may stand in a literal could change what it does.
    if (statements.sawOwnWords() && !(unsure && all.traits.contains(Trait.MULTI))) {
      all.traits.add(Trait.MAY_BE_ADMIN);
    }
    return all;
  }

  private Classification followedBy(Classification next) {
    Classification heavier = next.weight() > weight() ? next : this;
    Set<Trait> union = EnumSet.copyOf(traits);
    union.addAll(next.traits);
    union.retainAll(SHARED);
    union.addAll(heavier.traits);
    union.add(Trait.MULTI);
    lastDecides(Trait.BEGINS, Trait.ENDS, next, union);
    lastDecides(Trait.TABLE_LOCK, Trait.TABLE_UNLOCK, next, union);
    lastDecides(Trait.GLOBAL_LOCK, Trait.GLOBAL_UNLOCK, next, union);
    return new Classification(heavier.kind, union);
  }

  /** Of two opposite traits, keeps that of the last statement that has either. */
  private void lastDecides(Trait one, Trait opposite, Classification next, Set<Trait> union) {
    boolean nextDecides = next.traits.contains(one) || next.traits.contains(opposite);
    for (Trait trait : List.of(one, opposite)) {
      union.remove(trait);
      if ((nextDecides ? next.traits : traits).contains(trait)) {
        union.add(trait);
      }
    }
  }

  private int weight() {
    if (!traits.contains(Trait.MANAGED)) {
      return traits.contains(Trait.DDL) ? 0 : -1;
    } else if (traits.contains(Trait.INSERT_VALUES)) {
      return 1;
    } else if (traits.contains(Trait.ETL)) {
      return 5;
    }
    return switch (kind) {
      case OTHER -> 2;
      case SELECT -> 3;
      case INSERT, UPDATE, DELETE, MERGE, CALL -> 4;
    };
  }
}
