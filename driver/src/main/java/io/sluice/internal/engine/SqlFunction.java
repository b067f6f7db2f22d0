package io.sluice.internal.engine;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A function that calls JDBC. */
@FunctionalInterface
public interface SqlFunction<A, R extends @Nullable Object> {
  R apply(A argument) throws SQLException;
}
