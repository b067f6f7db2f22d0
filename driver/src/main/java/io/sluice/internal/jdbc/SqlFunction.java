package io.sluice.internal.jdbc;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A function that calls JDBC. */
@FunctionalInterface
interface SqlFunction<A, R extends @Nullable Object> {
  R apply(A argument) throws SQLException;
}
