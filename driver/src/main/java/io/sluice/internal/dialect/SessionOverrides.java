package io.sluice.internal.dialect;

import java.sql.SQLException;

/** Settings that the database holds for one statement. */
public interface SessionOverrides {
  /** No override was set. */
  SessionOverrides NONE =
      new SessionOverrides() {
        @Override
        public void finish(boolean succeeded) {}
      };

  /**
   * Takes the settings back. Called once, right after the statement, whether or not it failed.
   *
   * @throws SQLException if the statement succeeded but its transaction is now lost
   */
  void finish(boolean succeeded) throws SQLException;
}
