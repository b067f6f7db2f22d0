package io.sluice.internal.admin;

import java.sql.SQLException;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.TabularData;

/** One set of queues in JMX. Its types are all the JDK's, so a client needs none of Sluice. */
public interface QueuesMBean {
  /** The rows of {@code SHOW RESOURCE QUEUES}. */
  TabularData getQueues() throws OpenDataException;

  /** The rows of {@code SHOW QUEUE ACTIVITY}. */
  TabularData getActivity() throws OpenDataException;

  /** The rows of {@code SHOW QUEUE CONNECTIONS}. */
  TabularData getConnections() throws OpenDataException;

  long getFailedReloads();

  /** Returns false if the statement has ended. */
  boolean cancel(long id) throws SQLException;

  /** Runs Sluice's own statements as a superuser, and returns their results as text. */
  String execute(String sql) throws SQLException;
}
