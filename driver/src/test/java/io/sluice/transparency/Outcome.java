package io.sluice.transparency;

import java.sql.BatchUpdateException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;

/** What a call returned or threw, as text that is the same on every connection. */
final class Outcome {
  static final String THREW = "threw ";

  private Outcome() {}

  static String of(Callable<?> call) {
    try {
      Object value = call.call();
      return value instanceof SQLException warning
          ? chain(warning)
          : Arrays.deepToString(new Object[] {value});
    } catch (BatchUpdateException e) {
      return THREW + chain(e) + Arrays.toString(e.getLargeUpdateCounts());
    } catch (SQLException e) {
      return THREW + chain(e);
    } catch (Exception | AssertionError | InternalError e) { // Thrown by pgjdbc and by c3p0.
      return THREW + e.getClass(); // The JVM drops the messages of those that it throws often.
    }
  }

  private static String chain(SQLException first) {
    StringBuilder text = new StringBuilder();
    for (SQLException e = first; e != null; e = e.getNextException()) {
      text.append(e).append(" (" + e.getSQLState() + " " + e.getErrorCode() + ") ");
    }
    return text.toString().replaceAll("\\(conn=\\d+\\)|@\\p{XDigit}+|table: \\d+ id: \\d+", "");
  }

  /** Reads at most that many rows. */
  static String rows(ResultSet rows, int most) throws SQLException {
    List<String> cells = new ArrayList<>();
    for (int row = 0; row < most && rows.next(); row++) {
      for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
        String name = rows.getMetaData().getColumnLabel(i);
        cells.add(
            name
                + "="
                + (name.equalsIgnoreCase("b")
                    ? Arrays.toString(rows.getBytes(i))
                    : rows.getString(i)));
      }
    }
    return cells.toString();
  }
}
