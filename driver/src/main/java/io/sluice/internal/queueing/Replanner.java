package io.sluice.internal.queueing;

import java.sql.SQLException;

/** Keeps a waiter's plan in step with the settings. Any thread may call it. */
public interface Replanner {
  boolean isOutdated(AdmissionPlan plan);

  /**
   * The plan as things stand now.
   *
   * @throws SQLException if the waiter may no longer run at all
   */
  AdmissionPlan replan(AdmissionPlan before) throws SQLException;
}
