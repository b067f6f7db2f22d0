package io.sluice.transparency;

/**
 * One thing that an application does.
 *
 * @param slot which of two statements it does it to
 * @param choice picks the text, the method and the values
 */
record Step(Action action, int slot, int choice) {
  enum Action {
    EXECUTE(14),
    PREPARE(10),
    BIND(10),
    RECONNECT(7),
    READ(8),
    ADD_BATCH(5),
    EXECUTE_BATCH(3),
    MUTATE(3),
    SET_OPTION(6),
    ASK_STATEMENT(6),
    NEXT_RESULT(3),
    CLOSE(2),
    SET_STATE(6),
    ASK_CONNECTION(4),
    TRANSACTION(5),
    BIND_WRONGLY(1),
    SET_MISSING_SCHEMA(1);

    final int weight;

    Action(int weight) {
      this.weight = weight;
    }

    boolean executes() {
      return this == EXECUTE || this == EXECUTE_BATCH;
    }
  }

  @Override
  public String toString() {
    return action + " " + slot + " " + choice;
  }
}
