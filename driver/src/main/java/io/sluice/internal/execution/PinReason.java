package io.sluice.internal.execution;

/** Why a connection cannot be given back for a wait. The manual's table of pins has the details. */
public enum PinReason {
  TRANSACTION("transaction"),
  /**
   * Its pool is not known to lend all connections alike, or no setting made statements wait when it
   * was borrowed.
   */
  NOT_RECORDED("pool or settings"),
  URL("url"),
  SQL("session state"),
  SETTER("setter"),
  SAVEPOINT("savepoint"),
  UNWRAP("unwrap"),
  DATABASE_OBJECT("lob, array or cursor"),
  OTHER_THREAD("other thread"),
  /** Anything that lasts only for one wait, such as another open statement or connection. */
  THIS_WAIT("open statement, parameter or other connection");

  final String label;

  PinReason(String label) {
    this.label = label;
  }
}
