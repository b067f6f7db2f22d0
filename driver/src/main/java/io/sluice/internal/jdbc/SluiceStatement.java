package io.sluice.internal.jdbc;

import io.sluice.internal.routing.Profile;
import io.sluice.internal.sql.Read;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The methods of {@link Statement} that run SQL. */
public abstract class SluiceStatement extends QueuedStatement implements Statement {
  /** The text of the last plain execution. */
  private String text = "";

  private @Nullable PlainBatch texts;

  SluiceStatement(SluiceConnection connection) {
    super(connection);
  }

  static SluiceStatement create(SluiceConnection connection) {
    return notGenerated();
  }

  @Override
  public ResultSet executeQuery(String sql) throws SQLException {
    return query(plain(sql), () -> delegate().executeQuery(sql));
  }

  @Override
  public boolean execute(String sql) throws SQLException {
    return execute(plain(sql), () -> delegate().execute(sql));
  }

  @Override
  public boolean execute(String sql, int keys) throws SQLException {
    return execute(plain(sql), () -> delegate().execute(sql, keys));
  }

  @Override
  public boolean execute(String sql, int[] columns) throws SQLException {
    return execute(plain(sql), () -> delegate().execute(sql, columns));
  }

  @Override
  public boolean execute(String sql, String[] columns) throws SQLException {
    return execute(plain(sql), () -> delegate().execute(sql, columns));
  }

  @Override
  public int executeUpdate(String sql) throws SQLException {
    return update(plain(sql), () -> delegate().executeUpdate(sql));
  }

  @Override
  public int executeUpdate(String sql, int keys) throws SQLException {
    return update(plain(sql), () -> delegate().executeUpdate(sql, keys));
  }

  @Override
  public int executeUpdate(String sql, int[] columns) throws SQLException {
    return update(plain(sql), () -> delegate().executeUpdate(sql, columns));
  }

  @Override
  public int executeUpdate(String sql, String[] columns) throws SQLException {
    return update(plain(sql), () -> delegate().executeUpdate(sql, columns));
  }

  @Override
  public long executeLargeUpdate(String sql) throws SQLException {
    return update(plain(sql), () -> delegate().executeLargeUpdate(sql));
  }

  @Override
  public long executeLargeUpdate(String sql, int keys) throws SQLException {
    return update(plain(sql), () -> delegate().executeLargeUpdate(sql, keys));
  }

  @Override
  public long executeLargeUpdate(String sql, int[] columns) throws SQLException {
    return update(plain(sql), () -> delegate().executeLargeUpdate(sql, columns));
  }

  @Override
  public long executeLargeUpdate(String sql, String[] columns) throws SQLException {
    return update(plain(sql), () -> delegate().executeLargeUpdate(sql, columns));
  }

  @Override
  public void addBatch(String sql) throws SQLException {
    delegate().addBatch(sql);
    if (texts == null) {
      texts = new PlainBatch();
    }
    texts.add(sql);
  }

  @Override
  public void clearBatch() throws SQLException {
    delegate().clearBatch();
    texts = null;
  }

  @Override
  public int[] executeBatch() throws SQLException {
    return batch(() -> delegate().executeBatch());
  }

  @Override
  public long[] executeLargeBatch() throws SQLException {
    return batch(() -> delegate().executeLargeBatch());
  }

  @Override
  public @Nullable List<Part> parts(boolean batch) {
    return batch && texts != null ? texts.parts() : List.of(new Part(text, null, 1));
  }

  /** What the batch would run, or null if it is empty. */
  @Nullable Read<Profile> readBatch() {
    return texts == null ? null : texts.read(session.shapes());
  }

  void batchEnded() {
    texts = null;
  }

  /** Whether the execution is of text that was given to a method of {@link Statement}. */
  final boolean runsText(boolean batch) {
    return batch ? texts != null : !text.isEmpty();
  }

  /** Notes that the execution is of the prepared text. */
  final Read<Profile> prepared(Read<Profile> sql) {
    text = "";
    return sql;
  }

  private Read<Profile> plain(@Nullable String sql) {
    text = sql == null ? "" : sql;
    return session.shapes().plain(text);
  }

  private <T> T batch(Call<T> call) throws SQLException {
    try {
      Read<Profile> sql = readBatch();
      return sql == null ? call.run() : run(sql, Returns.COUNTS, call);
    } catch (SQLException e) {
      // Drivers empty a batch that fails. Were a refused one kept, a retry would add its rows
      // twice.
      if (!reachedDriver()) {
        try {
          delegate().clearBatch();
        } catch (SQLException unclear) {
          e.addSuppressed(unclear);
        }
      }
      throw e;
    } finally {
      batchEnded();
    }
  }
}
