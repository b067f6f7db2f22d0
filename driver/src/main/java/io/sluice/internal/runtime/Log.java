package io.sluice.internal.runtime;

import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sluice's one logger. Logging starts up with the first line, and when all is well there is none.
 */
public final class Log {
  private static final Logger LOGGER = LoggerFactory.getLogger("io.sluice");

  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

  private Log() {}

  public static Logger get() {
    return LOGGER;
  }

  /** Text that a user wrote, made unable to start a line of its own or to steer a terminal. */
  public static String oneLine(String text) {
    return CONTROL.matcher(text).replaceAll(" ");
  }

  /** Lets a line that could repeat through once a minute. Using one does not start logging. */
  public static final class RateLimit {
    private static final long INTERVAL_NANOS = 60_000_000_000L;

    private final AtomicLong next = new AtomicLong(System.nanoTime() - INTERVAL_NANOS);

    public boolean allows() {
      long now = System.nanoTime();
      long due = next.get();
      return now - due >= 0 && next.compareAndSet(due, now + INTERVAL_NANOS);
    }
  }
}
