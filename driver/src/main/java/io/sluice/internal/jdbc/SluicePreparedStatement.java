package io.sluice.internal.jdbc;

import io.sluice.internal.admin.Script;
import io.sluice.internal.routing.Profile;
import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.Read;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A prepared statement. Its parameters are kept only where some queue asks for costs. */
public abstract class SluicePreparedStatement extends SluiceStatement implements PreparedStatement {
  private final String text;
  private Read<Profile> sql;

  // A field of each type spares every call a cast to an interface.
  @SuppressWarnings("NullAway.Init")
  private PreparedStatement delegate;

  private @Nullable Parameters parameters;
  private @Nullable OwnByValue byValue;
  private int batchSize;

  SluicePreparedStatement(SluiceConnection connection, @Nullable String text) {
    super(connection);
    this.text = text == null ? "" : text;
    this.sql = session.shapes().prepared(this.text);
    if (session.asksCosts()) {
      parameters = new Parameters();
    }
  }

  static SluicePreparedStatement create(SluiceConnection connection, @Nullable String text) {
    return notGenerated();
  }

  /** Has the rules see another text than the one that is sent. */
  final void routeAs(String written) {
    sql = session.shapes().plain(written);
  }

  /**
   * Whether the text is Sluice's, so that the driver must not prepare it. If that is up to the
   * parameters, and the database may have such a statement, they are watched from now on.
   */
  final boolean claim(SluiceConnection.Preparer preparer) {
    if (!mayBeOwn(sql)) {
      return false;
    }
    Lexicon lexicon = session.dialect().lexicon();
    if (!Script.canBeOwn(text, lexicon)) {
      return false;
    } else if (lexicon == Lexicon.H2
        || lexicon == Lexicon.POSTGRESQL
        || Script.isOwn(text, lexicon)) {
      return true;
    }
    byValue = new OwnByValue(this, text, preparer);
    return false;
  }

  private @Nullable Object ownAnswer(Returns returns) throws SQLException {
    return byValue == null ? null : byValue.answer(returns);
  }

  @Override
  PreparedStatement delegate() {
    return delegate;
  }

  @Override
  Class<? extends Statement> type() {
    return PreparedStatement.class;
  }

  @Override
  void delegateTo(Statement target) {
    delegate = (PreparedStatement) (parameters == null ? target : parameters.tap(target, type()));
    if (byValue != null) {
      delegate = byValue.tap(delegate);
    }
    super.delegateTo(target);
  }

  @Override
  final @Nullable Object inward(@Nullable Object value) throws SQLException {
    return isDeferred() ? value : super.inward(value);
  }

  @Override
  public ResultSet executeQuery() throws SQLException {
    return ownAnswer(Returns.ROWS) instanceof ResultSet own
        ? own
        : query(prepared(sql), () -> delegate.executeQuery());
  }

  @Override
  public boolean execute() throws SQLException {
    return ownAnswer(Returns.WHETHER_ROWS) instanceof Boolean own
        ? own
        : execute(prepared(sql), () -> delegate.execute());
  }

  @Override
  public int executeUpdate() throws SQLException {
    return ownAnswer(Returns.COUNT) instanceof Number own
        ? own.intValue()
        : update(prepared(sql), () -> delegate.executeUpdate());
  }

  @Override
  public long executeLargeUpdate() throws SQLException {
    return ownAnswer(Returns.COUNT) instanceof Number own
        ? own.longValue()
        : update(prepared(sql), () -> delegate.executeLargeUpdate());
  }

  @Override
  public void addBatch() throws SQLException {
    delegate.addBatch();
    if (batchSize++ == 0 && parameters != null) {
      parameters.keepAsFirstEntry();
    }
  }

  @Override
  public void clearBatch() throws SQLException {
    super.clearBatch();
    batchSize = 0;
  }

  @Override
  final @Nullable Read<Profile> readBatch() {
    return batchSize > 0 ? sql : super.readBatch();
  }

  @Override
  final void batchEnded() {
    super.batchEnded();
    batchSize = 0;
  }

  @Override
  public final @Nullable List<Part> parts(boolean batch) {
    if (runsText(batch)) {
      return super.parts(batch);
    }
    if (parameters == null) {
      // The cost limit is newer than this statement: only the values set from now on are known.
      parameters = new Parameters();
      delegateTo(super.delegate());
    }
    Binder binder = parameters.binder(batch);
    return binder == null ? null : List.of(new Part(text, binder, batch ? batchSize : 1));
  }
}
