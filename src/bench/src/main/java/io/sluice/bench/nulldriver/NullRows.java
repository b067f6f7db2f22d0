package io.sluice.bench.nulldriver;

import java.sql.ResultSet;
import java.util.stream.IntStream;

/** Rows of an id and a name, which differ from row to row so that each must really be read. */
abstract class NullRows implements ResultSet {
  private static final String[] NAMES =
      IntStream.rangeClosed(0, NullDriver.SCAN_ROWS)
          .mapToObj(n -> "name" + n)
          .toArray(String[]::new);

  int count;
  private int row;
  private boolean closed;

  @Override
  public boolean next() {
    return ++row <= count;
  }

  @Override
  public long getLong(int column) {
    return row;
  }

  @Override
  public String getString(int column) {
    return NAMES[row];
  }

  @Override
  public int getType() {
    return TYPE_FORWARD_ONLY;
  }

  @Override
  public void close() {
    closed = true;
  }

  @Override
  public boolean isClosed() {
    return closed;
  }
}
