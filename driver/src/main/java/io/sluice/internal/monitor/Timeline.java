package io.sluice.internal.monitor;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/** The load of each queue at each second of the last five minutes. Any thread may use it. */
public final class Timeline {
  /** {@code loads} is by queue, and has none that was idle. */
  public record Point(long time, Map<String, Load> loads) {}

  private static final long INTERVAL = 1_000_000_000;
  private static final long LENGTH = 300 * INTERVAL;

  /** Oldest first, and replaced whole. */
  private final AtomicReference<List<Point>> points = new AtomicReference<>(List.of());

  /** Whether a second has passed since the last point, give or take the housekeeper's delay. */
  public boolean isDue(long now) {
    List<Point> known = points();
    return known.isEmpty() || now - known.get(known.size() - 1).time >= INTERVAL * 9 / 10;
  }

  public void add(long now, List<Activity> work) {
    Point latest = new Point(now, Map.copyOf(Load.byQueue(work)));
    points.updateAndGet(
        known ->
            Stream.concat(known.stream().filter(old -> now - old.time < LENGTH), Stream.of(latest))
                .toList());
  }

  public List<Point> points() {
    return requireNonNull(points.get());
  }
}
