package io.sluice.internal.engine;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sluice's one logger. Logging starts up with the first line, and when all is well there is none.
 */
public final class Log {
  private static final Logger LOGGER = LoggerFactory.getLogger("io.sluice");

  private Log() {}

  public static Logger get() {
    return LOGGER;
  }
}
