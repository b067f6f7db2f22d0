package io.sluice.internal.execution;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.connection.ConnectionHolder;
import io.sluice.internal.connection.SpareConnection;
import io.sluice.internal.dialect.ExplainRequest;
import io.sluice.internal.execution.StatementHandle.Part;
import io.sluice.internal.runtime.Log;
import io.sluice.internal.sql.Scripts;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Trait;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Asks the optimizer what one execution costs. An instance serves one call of {@link #estimate}.
 */
final class CostEstimator {
  private final SessionContext context;
  private final ConnectionHolder holder;
  private final Transaction transaction;
  private final InternalSqlGate gate;
  private final Object sender;
  private final BooleanSupplier cancelled;
  private @Nullable SpareConnection side;
  private boolean sideTried;

  /** Whether some part of the execution has no estimate. */
  private boolean incomplete;

  /** Whether to ask no more. A failed question can take a second, and a batch has many. */
  private boolean givenUp;

  CostEstimator(
      InternalSqlGate.Owner session,
      InternalSqlGate gate,
      Object sender,
      BooleanSupplier cancelled) {
    this.context = session.context();
    this.holder = session.holder();
    this.transaction = session.transaction();
    this.gate = gate;
    this.sender = sender;
    this.cancelled = cancelled;
  }

  /** The cost, or NaN for no estimate. {@code parts} is as {@link StatementHandle#parts} gives. */
  double estimate(Shape whole, @Nullable List<Part> parts, QueueSettings queue)
      throws SQLException {
    if (whole.has(Trait.INSERT_VALUES)) {
      return 0; // In a script it is the heaviest statement.
    } else if (parts == null) {
      return Double.NaN;
    }
    double sum = 0;
    try {
      for (Part part : parts) {
        sum += part.times() * cost(part, parts.size() == 1 ? whole : shape(part.sql()));
      }
    } finally {
      if (side != null) {
        side.close();
      }
    }
    // A part with no estimate is no excuse for others that are over the limit by themselves.
    return incomplete && sum <= queue.maxCost() ? Double.NaN : sum;
  }

  private double cost(Part part, Shape shape) throws SQLException {
    if (shape.has(Trait.MULTI) && part.binder() == null) {
      double heaviest = 0;
      for (String sql : Scripts.split(part.sql(), context.database().dialect().lexicon())) {
        heaviest = Math.max(heaviest, costOfOne(new Part(sql, null, 1), shape(sql)));
      }
      return heaviest;
    }
    return costOfOne(part, shape);
  }

  /** The estimate, or 0 after noting that there is none. */
  private double costOfOne(Part part, Shape shape) throws SQLException {
    if (!shape.has(Trait.MANAGED) || shape.has(Trait.INSERT_VALUES)) {
      return 0;
    }
    if (!shape.has(Trait.EXPLAINABLE) || givenUp || cancelled.getAsBoolean()) {
      incomplete = true;
      return 0;
    }
    Connection own = holder.attach(null, 0);
    boolean ownIsFree = gate.begin(sender);
    OptionalDouble estimate;
    try {
      estimate = context.database().dialect().estimate(new Request(part, own, ownIsFree));
    } finally {
      if (ownIsFree) {
        gate.end();
      }
    }
    givenUp = estimate.isEmpty();
    incomplete |= givenUp;
    return estimate.orElse(0);
  }

  private Shape shape(String sql) {
    return context.database().shapes().plain(sql).stats().shape();
  }

  private final class Request implements ExplainRequest {
    private final Part part;
    private final Connection own;
    private final boolean ownIsFree;

    Request(Part part, Connection own, boolean ownIsFree) {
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
      return transaction.hasSnapshot();
    }

    @Override
    public boolean hasRead() {
      return transaction.hasRead();
    }

    @Override
    public boolean ranCommands() {
      return transaction.ranCommands();
    }

    @Override
    public boolean mayHaveOwnSettings() {
      return holder.hasChangedSession() || transaction.ranCommands() || transaction.ranRoutine();
    }

    @Override
    public boolean isOwnFree() {
      return ownIsFree;
    }

    @Override
    public boolean isSideDedicated() {
      return !holder.isPooled();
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
          side = context.source().tryAcquireSpare();
        } catch (SQLException | RuntimeException e) {
          Log.get().debug("No side connection on which to ask a cost", e);
        }
      }
      return side == null ? null : side.connection();
    }
  }
}
