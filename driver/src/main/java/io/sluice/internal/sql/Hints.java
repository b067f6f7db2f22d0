package io.sluice.internal.sql;

import org.jspecify.annotations.Nullable;

/**
 * What a statement's hint comments ask of Sluice. An absent value is {@link Values#UNSET}.
 *
 * @param priority from {@code query_priority=}
 * @param memory in bytes, from {@code SET_VAR(statement_mem=)}
 * @param parallelism from {@code SET_VAR(parallel_pipeline_task_num=)}
 * @param parallelHint from the database's own {@code PARALLEL(n)}, the highest if there are several
 * @param error why the statement must fail, if a hint meant for Sluice cannot be used
 */
public record Hints(
    int priority, long memory, int parallelism, int parallelHint, @Nullable String error) {
  /** The one instance that says that no hint concerns Sluice. */
  public static final Hints NONE =
      new Hints(Values.UNSET, Values.UNSET, Values.UNSET, Values.UNSET, null);

  /** Absent hints are always {@link #NONE} itself, so this need not compare fields. */
  @SuppressWarnings("ReferenceEquality")
  boolean isEmpty() {
    return this == NONE;
  }

  /**
   * Adds the hints that stand later in the text: the last value wins, and the first error. A
   * statement may run at the highest degree that any PARALLEL gives a table, so that one wins.
   */
  Hints followedBy(Hints later) {
    if (later.isEmpty()) {
      return this;
    }
    return new Hints(
        later.priority == Values.UNSET ? priority : later.priority,
        later.memory == Values.UNSET ? memory : later.memory,
        later.parallelism == Values.UNSET ? parallelism : later.parallelism,
        Math.max(parallelHint, later.parallelHint),
        error == null ? later.error : error);
  }
}
