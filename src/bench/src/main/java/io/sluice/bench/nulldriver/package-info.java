/** A JDBC driver that does nothing, so that only the layers above it are timed. */
@NullMarked
package io.sluice.bench.nulldriver;

import org.jspecify.annotations.NullMarked;
