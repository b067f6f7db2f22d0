package io.sluice.internal.admin;

import java.sql.SQLException;

/** One of Sluice's own statements, parsed. */
interface Command {
  Answer run(Caller caller) throws SQLException;

  /** One that changes at most its connection, and so can share a text with the database's. */
  interface Local extends Command {}
}
