package io.sluice.transparency;

import java.io.ByteArrayInputStream;
import java.io.StringReader;
import java.sql.Array;
import java.sql.CallableStatement;
import java.sql.Clob;
import java.sql.JDBCType;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.DayOfWeek;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.List;
import java.util.TimeZone;

/** Sets parameters in many ways, from objects that it reuses and changes. */
@SuppressWarnings("JavaUtilDate")
final class Binder {
  private final byte[] bytes = {1, 2};
  private final Timestamp time = new Timestamp(1_000_000_000_000L);
  private final Integer[] numbers = {1, 2};
  private final Calendar calendar = Calendar.getInstance(TimeZone.getTimeZone("Asia/Tokyo"));
  private int next = 5;

  void mutate() {
    bytes[0]++;
    time.setTime(time.getTime() + 1000);
    numbers[0] += 2;
  }

  /** The text with a literal for each parameter. */
  String inline(Shop.Text text, int choice) {
    String sql = text.sql();
    for (char type : text.types().toCharArray()) {
      String literal =
          type == 'i' ? "" + number(choice) : type == 's' ? "'s" + choice + "'" : "null";
      sql = sql.replaceFirst("\\?", literal);
    }
    return sql;
  }

  /** Like a framework, it falls back to the plainest setter if the driver refuses another. */
  List<String> bind(PreparedStatement statement, String types, int choice) {
    List<String> outcomes = new ArrayList<>();
    for (int i = 0; i < types.length(); i++) {
      int index = i + 1;
      char type = types.charAt(i);
      String outcome = Outcome.of(() -> set(statement, index, type, choice / index));
      outcomes.add(outcome);
      if (outcome.startsWith(Outcome.THREW)) {
        outcomes.add(Outcome.of(() -> set(statement, index, type, 0)));
      }
    }
    return outcomes;
  }

  private int number(int choice) {
    return choice % 3 == 0 ? ++next : choice % 7;
  }

  private char set(PreparedStatement on, int index, char type, int choice) throws SQLException {
    switch (type + "" + choice % 8) {
      case "i1" -> on.setObject(index, number(choice));
      case "i2" -> on.setObject(index, "" + number(choice), Types.INTEGER);
      case "i3" -> on.setObject(index, number(choice), JDBCType.INTEGER);
      case "i4" -> on.setNull(index, Types.INTEGER);
      case "s1" -> on.setNString(index, "n" + choice);
      case "s2" -> on.setNull(index, Types.NVARCHAR);
      case "s3" -> on.setObject(index, DayOfWeek.MONDAY);
      case "s4" -> on.setObject(index, 'c');
      case "b1" -> on.setObject(index, bytes);
      case "b2" -> on.setBinaryStream(index, new ByteArrayInputStream(bytes.clone()), 2);
      case "t1" -> on.setObject(index, time);
      case "t2" -> on.setTimestamp(index, time, calendar);
      case "t3" -> on.setObject(index, time.toInstant());
      case "t4" -> on.setObject(index, time.toLocalDateTime());
      case "c1" -> on.setCharacterStream(index, new StringReader("read"));
      case "c2" -> {
        Clob clob = on.getConnection().createClob();
        clob.setString(1, "clob");
        on.setClob(index, clob);
      }
      case "a1" -> on.setObject(index, numbers);
      case "a2" -> {
        Array array = on.getConnection().createArrayOf("integer", numbers);
        on.setObject(index, array);
        array.free();
      }
      case "a3" -> {
        Array array = on.getConnection().createArrayOf("integer", numbers);
        array.free();
        on.setArray(index, array);
      }
      case "o1" -> ((CallableStatement) on).registerOutParameter(index, JDBCType.INTEGER);
      default -> setPlainly(on, index, type, choice);
    }
    return type;
  }

  private void setPlainly(PreparedStatement on, int index, char type, int choice)
      throws SQLException {
    switch (type) {
      case 'i' -> on.setInt(index, number(choice));
      case 'b' -> on.setBytes(index, bytes);
      case 't' -> on.setTimestamp(index, time);
      case 'a' -> on.setArray(index, on.getConnection().createArrayOf("integer", numbers));
      case 'o' -> ((CallableStatement) on).registerOutParameter(index, Types.INTEGER);
      default -> on.setString(index, "s" + choice);
    }
  }
}
