package io.sluice.servicebench;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** How Sluice did against one target, which the two pools set. */
record Verdict(String finding, boolean met) {
  static List<Verdict> of(Flood flood, Result sluice, Result split) {
    double p99 = sluice.p99() / split.p99();
    double work = sluice.work() / split.work();
    List<Verdict> verdicts = new ArrayList<>();
    verdicts.add(
        of(
            p99 <= 2 || sluice.p99() < 5,
            "p99 %.2f times two pools', at most 2 or under 5 ms",
            p99));
    if (flood.defeatsTheSplit()) {
      verdicts.add(of(1 / p99 >= 20, "p99 %.1f times better, at least 20", 1 / p99));
    }
    verdicts.add(
        of(sluice.failures() == 0, "%.0f failed or refused, at most 0", sluice.failures()));
    double percent = Math.floor(1000 * work) / 10; // Rounded down, so that no miss reads 100.0.
    verdicts.add(of(work >= 1, "work %.1f%% of two pools', at least 100%%", percent));
    return verdicts;
  }

  private static Verdict of(boolean met, String finding, double figure) {
    return new Verdict(String.format(Locale.ROOT, finding, figure), met);
  }

  @Override
  public String toString() {
    return finding + ": " + (met ? "met" : "MISSED");
  }
}
