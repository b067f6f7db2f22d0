package io.sluice.internal.admin;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.TabularData;
import org.jspecify.annotations.Nullable;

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

  /**
   * As {@link #execute}, but it cannot change {@code superusers}, and its results are for a
   * program. Each has {@code rows} or a {@code count}, and perhaps a {@code warning}. {@code
   * parameter} is the value of each {@code ?}.
   */
  List<Map<String, Object>> query(String sql, @Nullable String parameter) throws SQLException;

  /**
   * What the console shows, with statistics of this duration. Its form may change in any release.
   */
  Map<String, Object> console(String last) throws SQLException;
}
