package io.sluice.internal.jdbc;

import io.sluice.internal.admin.Script;
import io.sluice.internal.jdbc.QueuedStatement.Returns;
import io.sluice.internal.jdbc.SluiceConnection.Preparer;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Watches the parameters of MySQL's {@code SHOW VARIABLES LIKE ?}. The statement is the driver's,
 * and Sluice answers only an execution that asks for one of its keys.
 */
final class OwnByValue {
  private final SluicePreparedStatement statement;
  private final String sql;
  private final Preparer preparer;
  private final Map<Integer, RecordedCall> parameters = new HashMap<>();

  OwnByValue(SluicePreparedStatement statement, String sql, Preparer preparer) {
    this.statement = statement;
    this.sql = sql;
    this.preparer = preparer;
  }

  /** Passes every call on to {@code target}, and notes the values that it accepts. */
  PreparedStatement tap(PreparedStatement target) {
    return RecordedCall.tap(
        PreparedStatement.class,
        target,
        call -> parameters.put((Integer) call.arguments()[0], call),
        parameters::clear);
  }

  /** What the execute method returns, or null if this execution is the driver's. */
  @Nullable Object answer(Returns returns) throws SQLException {
    Script script =
        statement.answersOwn()
            ? Script.parse(sql, statement.session.dialect().lexicon(), this::text)
            : null;
    if (script == null) {
      statement.forgetAnswers();
      return null;
    }
    return new AdminExecution(statement, returns, statement, preparer, parameters).run(script);
  }

  private String text(int index) {
    RecordedCall call = parameters.get(index);
    return call != null && call.arguments()[1] instanceof String value ? value : "";
  }
}
