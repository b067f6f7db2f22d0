package io.sluice.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.JDBCType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tables as bytes, to pass between JVMs, which may be of different releases. */
final class TableBytes {
  private TableBytes() {}

  static byte[] write(Map<String, Table> tables) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      for (Map.Entry<String, Table> named : tables.entrySet()) {
        Table table = named.getValue();
        out.writeUTF(named.getKey());
        out.writeInt(table.columns().size());
        for (Table.Column column : table.columns()) {
          out.writeUTF(column.name());
          out.writeUTF(column.type().name());
        }
        out.writeInt(table.rows().size());
        for (List<@Nullable Object> row : table.rows()) {
          for (Object cell : row) {
            byte[] text = String.valueOf(cell).getBytes(UTF_8);
            out.writeInt(cell == null ? -1 : text.length);
            out.write(text, 0, cell == null ? 0 : text.length);
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  static Map<String, Table> read(byte[] bytes) throws IOException {
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
    Map<String, Table> tables = new LinkedHashMap<>();
    while (in.available() > 0) {
      String name = in.readUTF();
      List<Table.Column> columns = new ArrayList<>();
      for (int left = in.readInt(); left > 0; left--) {
        columns.add(new Table.Column(in.readUTF(), JDBCType.valueOf(in.readUTF())));
      }
      List<List<@Nullable Object>> rows = new ArrayList<>();
      for (int left = in.readInt(); left > 0; left--) {
        List<@Nullable Object> row = new ArrayList<>();
        for (Table.Column column : columns) {
          int length = in.readInt();
          row.add(length < 0 ? null : cell(new String(in.readNBytes(length), UTF_8), column));
        }
        rows.add(row);
      }
      tables.put(name, new Table(columns, rows));
    }
    return tables;
  }

  private static Object cell(String text, Table.Column column) {
    return switch (column.type()) {
      case BIGINT -> Long.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      default -> text;
    };
  }
}
