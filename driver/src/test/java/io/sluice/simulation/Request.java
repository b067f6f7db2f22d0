package io.sluice.simulation;

import java.sql.SQLException;

/** One unit of an application's work, timed from before its checkout until after its close. */
record Request(Kind kind, Body body) {
  /** Figures are kept for each kind. Sluice is never told it. */
  enum Kind {
    LOOKUP,
    MEDIUM,
    FLOOD
  }

  /** It calls {@link Client#connect} itself, so that each body is a call site of its own. */
  interface Body {
    void run(Client client) throws SQLException;
  }
}
