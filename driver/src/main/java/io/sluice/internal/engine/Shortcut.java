package io.sluice.internal.engine;

import io.sluice.api.Workload;
import io.sluice.internal.config.Settings;
import io.sluice.internal.routing.Needs;
import io.sluice.internal.routing.Pace;
import io.sluice.internal.routing.Profile;
import io.sluice.internal.routing.Requester;
import io.sluice.internal.routing.Tariff;
import io.sluice.internal.sql.Hints;
import io.sluice.internal.sql.Trait;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A shape's placement, kept for its next runs. Only one that follows from the settings, the
 * connection, the hints and the workload alone is kept.
 *
 * @param paced whether it holds only while the shape stays short
 */
record Shortcut(Placement placement, Requester who, Hints hints, Workload workload, boolean paced)
    implements Profile.Memo {

  @SuppressWarnings("ReferenceEquality") // Equal hints and requesters are nearly always identical.
  static @Nullable Placement find(Execution execution, Tariff tariff) {
    Session session = execution.session;

    if (!execution.batch
        && execution.sql.shape().memo() instanceof Shortcut known
        && known.placement.tariff() == tariff
        && (known.hints == execution.sql.hints() || known.hints.equals(execution.sql.hints()))
        && (known.who == session.requester() || known.who.equals(session.requester()))
        && (known.workload == execution.workload || routeAlike(known.workload, execution.workload))
        && (!known.paced || tariff.arrivesShort(execution.sql.shape()))) {
      return known.placement.forTenant(execution.workload.tenant());
    }
    return null;
  }

  /** Call for a statement to which nothing objects. */
  @SuppressWarnings("ReferenceEquality") // PLAIN is a marker.
  static void keep(Execution execution, Placement placed) {
    Settings settings = placed.tariff().router().settings();
    Profile profile = execution.sql.shape();

    boolean warns = execution.sql.hints() != Hints.NONE && profile.shape().has(Trait.INSERT_VALUES);
    if (placed.pace() == Pace.SHORT
        && placed.needs() == Needs.PLAIN
        && !placed.queue().asksCost()
        && !execution.batch
        && !warns) {
      Requester who = execution.session.requester();
      profile.memo(
          new Shortcut(
              placed.forTenant(null),
              who,
              execution.sql.hints(),
              execution.workload,
              settings.workers() != null));
    }
  }

  private static boolean routeAlike(Workload a, Workload b) {
    return b.isManaged()
        && Objects.equals(a.queue(), b.queue())
        && Objects.equals(a.priority(), b.priority())
        && Objects.equals(a.tag(), b.tag());
  }
}
