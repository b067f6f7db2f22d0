package io.sluice.internal.engine;

import io.sluice.internal.routing.Requester;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The link of a connection that was opened through a {@code jdbc:sluice:} URL. */
public final class DirectLink extends Link {
  /** Opens one more connection like the session's own. */
  public interface Connector {
    Connection connect() throws SQLException;
  }

  public final OuterPool lender = new OuterPool();

  private final UrlSource source;
  private final Connection real;
  private final @Nullable Connector connector;
  private volatile @Nullable WeakReference<Object> wrapper;

  /**
   * {@code family} is equal for the connections that one pool would make. With no connector there
   * are no side connections.
   */
  public DirectLink(
      Database database, String family, Connection real, @Nullable Connector connector) {
    this.source = UrlSource.of(database, family);
    this.real = real;
    this.connector = connector;
  }

  public Session open(Requester requester) throws SQLException {
    return new Session(source, this, requester, real.getAutoCommit());
  }

  /**
   * Ties the session to its wrapper. Some drivers close a connection that the application has
   * dropped, and they could not if the session kept it reachable.
   */
  public void ownedBy(Object owner, Session session) {
    wrapper = new WeakReference<>(owner);
    session.register();
  }

  @Override
  public Connection borrowed() {
    return real;
  }

  @Override
  @Nullable Side side() throws SQLException {
    if (connector == null) {
      return null;
    }
    Connection spare = source.takeSpare();
    Connection connection = spare == null ? connectSide(connector) : spare;
    return new Side() {
      @Override
      public Connection connection() {
        return connection;
      }

      @Override
      public void close() throws SQLException {
        source.keepSpare(connection);
      }
    };
  }

  private Connection connectSide(Connector connector) throws SQLException {
    Connection side = connector.connect();
    try {
      source.database.dialect.dedicate(side);
      return side;
    } catch (Throwable e) {
      try (side) {
        throw e;
      }
    }
  }

  @Override
  boolean isLost() {
    WeakReference<Object> owner = wrapper;
    return owner != null && owner.refersTo(null);
  }
}
