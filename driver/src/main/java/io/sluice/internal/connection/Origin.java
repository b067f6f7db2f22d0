package io.sluice.internal.connection;

import java.util.List;
import java.util.stream.Stream;

/**
 * The code that made a checkout: the tag that the application gave it, or else its whole call site.
 */
sealed interface Origin {
  /** Equal for checkouts of the same origin. */
  long hash();

  /** For people. */
  String shown();

  record Tag(String shown) implements Origin {
    @Override
    public long hash() {
      return shown.chars().asLongStream().reduce(1, Origin::mix);
    }
  }

  /**
   * A stack, as a {@code Throwable} holds it. Taking one is several times quicker than naming its
   * frames, which most never need.
   */
  final class CallSite implements Origin {
    /** The packages of what stands between an application's code and Sluice. */
    private static final List<String> FRAMEWORKS =
        List.of(
            "com.sun.",
            "com.zaxxer.",
            "io.opentelemetry.",
            "io.sluice.internal.",
            "io.sluice.spring.",
            "io.sluice.SluiceDataSource",
            "jakarta.",
            "java.",
            "javax.",
            "jdk.",
            "net.ttddyy.",
            "org.apache.",
            "org.eclipse.persistence.",
            "org.hibernate.",
            "org.jdbi.",
            "org.jooq.",
            "org.mybatis.",
            "org.springframework.",
            "sun.");

    private final Throwable stack = new Throwable();

    /** 0 until it is needed. */
    private long hash;

    @Override
    public long hash() {
      if (hash == 0) {
        hash =
            Stream.of(stack.getStackTrace())
                .mapToLong(
                    frame ->
                        mix(
                            mix(frame.getClassName().hashCode(), frame.getMethodName().hashCode()),
                            frame.getLineNumber()))
                .reduce(1, Origin::mix);
      }
      return hash;
    }

    /** The nearest frame of the application's own. A generated subclass shows as its parent. */
    @Override
    public String shown() {
      return Stream.of(stack.getStackTrace())
          .filter(
              frame ->
                  FRAMEWORKS.stream().noneMatch(frame.getClassName()::startsWith)
                      && !frame.getClassName().contains("DataSource$$"))
          .findFirst()
          .map(
              frame ->
                  frame.getClassName().replaceFirst("\\$\\$.*", "")
                      + "."
                      + frame.getMethodName()
                      + (frame.getLineNumber() > 0 ? ":" + frame.getLineNumber() : ""))
          .orElse("a framework");
    }
  }

  private static long mix(long hash, long value) {
    return (Long.rotateLeft(hash, 23) ^ value) * 0x9E3779B97F4A7C15L;
  }
}
