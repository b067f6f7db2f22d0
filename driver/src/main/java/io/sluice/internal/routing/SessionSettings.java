package io.sluice.internal.routing;

import org.jspecify.annotations.Nullable;

/**
 * What a connection says about its statements. A number that it does not give is {@link
 * io.sluice.internal.sql.Values#UNSET}.
 *
 * @param role the user that the database authenticated, in lower case
 * @param application the client info {@code ApplicationName}
 * @param queue the connection's {@code sluice.queue}, in lower case
 */
public record SessionSettings(
    String role,
    @Nullable String application,
    @Nullable String queue,
    int priority,
    long memory,
    int parallelism) {

  public SessionSettings withApplication(@Nullable String name) {
    return new SessionSettings(role, name, queue, priority, memory, parallelism);
  }

  public SessionSettings withPriority(int value) {
    return new SessionSettings(role, application, queue, value, memory, parallelism);
  }

  public SessionSettings withMemory(long bytes) {
    return new SessionSettings(role, application, queue, priority, bytes, parallelism);
  }

  public SessionSettings withParallelism(int degree) {
    return new SessionSettings(role, application, queue, priority, memory, degree);
  }
}
