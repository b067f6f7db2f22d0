package io.sluice.internal.pool;

import java.util.Arrays;

/** Tells the versions of HikariCP apart. */
public final class HikariVersion {
  private HikariVersion() {}

  /**
   * Whether this call came through a HikariCP before 6.2, which closes a connection, transaction
   * and all, on any {@code SQLTimeoutException}. The release that stopped it added {@code
   * MUST_EVICT}.
   */
  public static boolean callerEvictsOnTimeout() {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(
            frames ->
                frames
                    .filter(frame -> frame.getClassName().startsWith("com.zaxxer.hikari.pool."))
                    .limit(1)
                    .anyMatch(frame -> !hasMustEvict(frame.getDeclaringClass().getClassLoader())));
  }

  private static boolean hasMustEvict(ClassLoader loader) {
    try {
      Class<?> verdicts =
          Class.forName("com.zaxxer.hikari.SQLExceptionOverride$Override", false, loader);
      return Arrays.stream(verdicts.getFields())
          .anyMatch(field -> field.getName().equals("MUST_EVICT"));
    } catch (ClassNotFoundException olderStill) {
      return false;
    }
  }
}
