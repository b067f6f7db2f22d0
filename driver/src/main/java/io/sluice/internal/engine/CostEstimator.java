package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.dialect.ExplainRequest;
import io.sluice.internal.routing.Route;
import io.sluice.internal.sql.Scripts;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Trait;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** Asks the optimizer what one execution costs. */
final class CostEstimator {
  private final Execution execution;
  private final Session session;
  private final Route route;
  private @Nullable SpareConnection side;
  private boolean sideTried;

  /** Whether some part of the execution has no estimate. */
  private boolean incomplete;

  /** Whether to ask no more. A failed question can take a second, and a batch has many. */
  private boolean givenUp;

  CostEstimator(Execution execution, Route route) {
    this.execution = execution;
    this.session = execution.session;
    this.route = route;
  }

  /** The cost, or NaN for no estimate. */
  double ask() throws SQLException {
    Shape whole = execution.sql.stats().shape();
    if (whole.has(Trait.INSERT_VALUES)) {
      return 0; // In a script it is the heaviest statement.
    }
    List<StatementHandle.Part> parts = execution.work().parts(execution.batch);
    if (parts == null) {
      return Double.NaN;
    }
    double sum = 0;
    try {
      for (StatementHandle.Part part : parts) {
        sum += part.times() * cost(part, parts.size() == 1 ? whole : shape(part.sql()));
      }
    } finally {
      if (side != null) {
        side.close();
      }
    }
    // A part with no estimate is no excuse for others that are over the limit by themselves.
    return incomplete && sum <= route.queue().settings().maxCost() ? Double.NaN : sum;
  }

  double ask(StatementHandle.Part part) throws SQLException {
    try {
      return cost(part, execution.sql.stats().shape());
    } finally {
      if (side != null) {
        side.close();
      }
    }
  }

  private double cost(StatementHandle.Part part, Shape shape) throws SQLException {
    if (shape.has(Trait.MULTI) && part.binder() == null) {
      double heaviest = 0;
      for (String sql : Scripts.split(part.sql(), session.dialect().lexicon())) {
        heaviest =
            Math.max(heaviest, costOfOne(new StatementHandle.Part(sql, null, 1), shape(sql)));
      }
      return heaviest;
    }
    return costOfOne(part, shape);
  }

  /** The estimate, or 0 after noting that there is none. */
  private double costOfOne(StatementHandle.Part part, Shape shape) throws SQLException {
    if (!shape.has(Trait.MANAGED) || shape.has(Trait.INSERT_VALUES)) {
      return 0;
    }
    if (!shape.has(Trait.EXPLAINABLE) || givenUp || execution.watch() != null) {
      incomplete = true;
      return 0;
    }
    Connection own = session.holder.connection();
    boolean ownIsFree = session.questions.begin(execution);
    OptionalDouble estimate;
    try {
      estimate = session.dialect().estimate(new Asked(part, own, ownIsFree));
    } finally {
      if (ownIsFree) {
        session.questions.end();
      }
    }
    givenUp = estimate.isEmpty();
    incomplete |= givenUp;
    return estimate.orElse(0);
  }

  private Shape shape(String sql) {
    return session.shapes().plain(sql).stats().shape();
  }

  private final class Asked implements ExplainRequest {
    private final StatementHandle.Part part;
    private final Connection own;
    private final boolean ownIsFree;

    Asked(StatementHandle.Part part, Connection own, boolean ownIsFree) {
      this.part = part;
      this.own = own;
      this.ownIsFree = ownIsFree;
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
    public boolean hasRead() {
      return session.transaction.hasRead();
    }

    @Override
    public boolean ranCommands() {
      return session.transaction.ranCommands();
    }

    @Override
    public boolean mayHaveOwnSettings() {
      return session.mayHaveOwnSettings();
    }

    @Override
    public boolean isOwnFree() {
      return ownIsFree;
    }

    @Override
    public boolean isSideDedicated() {
      return session.source instanceof UrlSource;
    }

    @Override
    public Connection own() {
      return own;
    }

    @Override
    public @Nullable Connection side() {
      if (side == null && !sideTried) {
        sideTried = true;
        try {
          side = session.source.tryAcquireSpare();
        } catch (SQLException | RuntimeException e) {
          Log.get().debug("No side connection on which to ask a cost", e);
        }
      }
      return side == null ? null : side.connection();
    }
  }
}
