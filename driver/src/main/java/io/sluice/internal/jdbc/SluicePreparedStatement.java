package io.sluice.internal.jdbc;

import io.sluice.internal.admin.AdminScript;
import io.sluice.internal.routing.ShapeStats;
import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.Literals;
import io.sluice.internal.sql.ParsedSql;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A prepared statement. */
public abstract class SluicePreparedStatement extends SluiceStatement implements PreparedStatement {
  private final String text;
  private ParsedSql<ShapeStats> sql;

  // A field of each type spares every call a cast to an interface.
  @SuppressWarnings("NullAway.Init")
  private PreparedStatement delegate;

  /** Present for MySQL's {@code SHOW VARIABLES LIKE ?}, which is Sluice's for some values only. */
  private SluiceConnection.@Nullable Preparer adminByValue;

  /** The parameters of the batch's first entry, where some queue asks for costs. */
  private @Nullable List<RecordedCall> firstEntry;

  private int batchSize;

  SluicePreparedStatement(SluiceConnection connection, @Nullable String text) {
    super(connection);
    this.text = text == null ? "" : text;
    this.sql = session.shapes().prepared(this.text);
    if (session.asksCosts() || session.needsValuesOf(sql)) {
      keepParameters();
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
  final boolean acquisition(SluiceConnection.Preparer preparer) {
    if (!mayBeAdmin(sql)) {
      return false;
    }
    Lexicon lexicon = session.dialect().lexicon();
    if (!AdminScript.canBeAdmin(text, session)) {
      return false;
    } else if (lexicon == Lexicon.H2
        || lexicon == Lexicon.POSTGRESQL
        || AdminScript.isAdmin(text, session)) {
      return true;
    }
    adminByValue = preparer;
    keepParameters();
    return false;
  }

  /** What the execute method returns, or null if this execution is the driver's. */
  private @Nullable Object adminAnswer(Returns returns) throws SQLException {
    if (adminByValue == null) {
      return null;
    }
    Map<Object, RecordedCall> parameters = keepParameters().latest();
    IntFunction<@Nullable Object> texts =
        index ->
            AdminPreparedStatement.valueOf(parameters.get(index)) instanceof String value
                ? value
                : "";
    AdminScript script = answersAdminSql() ? AdminScript.parse(text, session, texts) : null;
    if (script == null) {
      forgetAdminResults();
      return null;
    }
    return new AdminExecution(this, returns, this, adminByValue, parameters).run(script);
  }

  @Override
  PreparedStatement delegate() throws SQLException {
    session.timer().used();
    return delegate;
  }

  @Override
  Class<? extends Statement> type() {
    return PreparedStatement.class;
  }

  @Override
  void delegateTo(Statement target) {
    delegate = (PreparedStatement) target;
    super.delegateTo(target);
  }

  /** The driver's metadata needs the driver's statement to stay open. */
  @Override
  public @Nullable ResultSetMetaData getMetaData() throws SQLException {
    ResultSetMetaData metaData = delegate().getMetaData();
    stayOnConnection();
    return metaData;
  }

  @Override
  public @Nullable ParameterMetaData getParameterMetaData() throws SQLException {
    ParameterMetaData metaData = delegate().getParameterMetaData();
    return metaData == null || pinning().isPinned()
        ? metaData
        : SluiceParameterMetaData.create(this, metaData);
  }

  @Override
  public ResultSet executeQuery() throws SQLException {
    return adminAnswer(Returns.ROWS) instanceof ResultSet own
        ? own
        : query(prepared(sql), () -> delegate.executeQuery());
  }

  @Override
  public boolean execute() throws SQLException {
    return adminAnswer(Returns.WHETHER_ROWS) instanceof Boolean own
        ? own
        : run(prepared(sql), Returns.WHETHER_ROWS, () -> delegate.execute());
  }

  @Override
  public int executeUpdate() throws SQLException {
    return adminAnswer(Returns.COUNT) instanceof Number own
        ? own.intValue()
        : run(prepared(sql), Returns.COUNT, () -> delegate.executeUpdate());
  }

  @Override
  public long executeLargeUpdate() throws SQLException {
    return adminAnswer(Returns.COUNT) instanceof Number own
        ? own.longValue()
        : run(prepared(sql), Returns.COUNT, () -> delegate.executeLargeUpdate());
  }

  @Override
  public void addBatch() throws SQLException {
    delegate().addBatch();
    addedToBatch("addBatch()");
    if (batchSize++ == 0) {
      firstEntry = session.asksCosts() ? keepParameters().parameters() : null;
    }
  }

  @Override
  final @Nullable ParsedSql<ShapeStats> readBatch() {
    return batchSize > 0 ? sql : super.readBatch();
  }

  @Override
  final void batchEnded() {
    super.batchEnded();
    batchSize = 0;
  }

  @Override
  final List<String> roleTexts(boolean batch) {
    return runsText(batch) ? super.roleTexts(batch) : List.of(text);
  }

  @Override
  public final @Nullable List<Part> parts(boolean batch) {
    if (runsText(batch)) {
      return super.parts(batch);
    }
    // If the cost limit is newer than this statement, only the values set from now on are known.
    List<RecordedCall> current = keepParameters().parameters();
    List<RecordedCall> calls = batch ? firstEntry : current;
    if (calls == null || calls.stream().anyMatch(call -> Snapshots.isStreamOrLob(call.value()))) {
      return null;
    }
    return List.of(new Part(text, explain -> bind(calls, explain), batch ? batchSize : 1));
  }

  @Override
  public final List<? extends @Nullable Object> values(boolean batch) {
    if (runsText(batch)) {
      return super.values(batch);
    } else if (batch) {
      return List.of(batchSize);
    }
    List<RecordedCall> calls = keepParameters().parameters();
    return calls.isEmpty()
        ? Literals.of(text, session.dialect().lexicon())
        : calls.stream().map(call -> pinning().plain(call.value())).toList();
  }

  private void bind(List<RecordedCall> calls, PreparedStatement explain) throws SQLException {
    for (RecordedCall call : calls) {
      try {
        call.replayOn(explain, pinning());
      } catch (AssertionError e) { // How pgjdbc, under -ea, meets an array that has been freed.
        throw new SQLException("A parameter cannot be bound a second time", e);
      }
    }
  }
}
