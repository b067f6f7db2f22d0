package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.admission.Ticket;
import io.sluice.internal.dialect.Question;
import io.sluice.internal.routing.Route;
import io.sluice.internal.sql.Scripts;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Trait;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks the optimizer what one execution costs. NaN, for no estimate, spreads to sums and maxima.
 */
final class Costs {
  private final Execution execution;
  private final Session session;
  private final Route route;
  private Link.@Nullable Side side;
  private boolean sideTried;

  Costs(Execution execution, Route route) {
    this.execution = execution;
    this.session = execution.session;
    this.route = route;
  }

  double ask() throws SQLException {
    Shape whole = execution.sql.shape().shape();
    if (whole.has(Trait.INSERT_VALUES) && !whole.has(Trait.MULTI)) {
      return 0;
    }
    List<Work.Part> parts = execution.work.parts(execution.batch);
    if (parts == null) {
      return Double.NaN;
    }
    try {
      double sum = 0;
      for (int i = 0; i < parts.size() && !Double.isNaN(sum); i++) {
        Work.Part part = parts.get(i);
        sum += part.times() * cost(part, parts.size() == 1 ? whole : shape(part.sql()));
      }
      return sum;
    } finally {
      if (side != null) {
        side.close();
      }
    }
  }

  double askWithoutWaiting(Work.Part part) throws SQLException {
    try {
      boolean unconnected = session.link.borrowed() == null && new Asked(part).side() == null;
      return unconnected ? Double.NaN : cost(part, execution.sql.shape().shape());
    } finally {
      if (side != null) {
        side.close();
      }
    }
  }

  private double cost(Work.Part part, Shape shape) throws SQLException {
    if (shape.has(Trait.MULTI) && part.binder() == null) {
      double heaviest = 0;
      for (String sql : Scripts.split(part.sql(), session.dialect().lexicon())) {
        Shape single = shape(sql);
        heaviest = Math.max(heaviest, costOfOne(new Work.Part(sql, null, 1), single));
      }
      return heaviest;
    }
    return costOfOne(part, shape);
  }

  private double costOfOne(Work.Part part, Shape shape) throws SQLException {
    if (!shape.has(Trait.MANAGED) || (shape.has(Trait.INSERT_VALUES) && !shape.has(Trait.MULTI))) {
      return 0;
    }
    if (!shape.has(Trait.EXPLAINABLE)) {
      return Double.NaN;
    }
    if (side == null && session.link instanceof PooledLink pooled && pooled.borrowed() == null) {
      side = pooled.lend(awaitConnection(), true);
    }
    return session.dialect().estimate(new Asked(part)).orElse(Double.NaN);
  }

  private Ticket awaitConnection() throws SQLException {
    Placement placed = Placement.of(execution, session.origin.tariff(), route, Double.NaN);
    Scheduler scheduler = session.origin.engine.scheduler;
    Ticket ticket = scheduler.tryAdmit(placed.demand().physical());
    if (ticket != null) {
      return ticket;
    }
    return placed.isEnforced()
        ? new Wait(execution, placed, true).await()
        : scheduler.force(placed.demand().physical());
  }

  private Shape shape(String sql) {
    return session.shapes().plain(sql).shape().shape();
  }

  private final class Asked implements Question {
    private final Work.Part part;

    Asked(Work.Part part) {
      this.part = part;
    }

    @Override
    public String sql() {
      return part.sql();
    }

    @Override
    public boolean prepared() {
      return part.binder() != null;
    }

    @Override
    public void bind(PreparedStatement explain) throws SQLException {
      requireNonNull(part.binder()).bind(explain);
    }

    @Override
    public boolean inTransaction() {
      return session.transaction.hasSnapshot();
    }

    @Override
    public @Nullable Connection own() {
      return session.link.borrowed();
    }

    @Override
    public @Nullable Connection side() {
      if (side == null && !sideTried) {
        sideTried = true;
        try {
          side = session.link.side();
        } catch (SQLException e) {
          Log.get().debug("No side connection on which to ask a cost", e);
        }
      }
      return side == null ? null : side.connection();
    }
  }
}
