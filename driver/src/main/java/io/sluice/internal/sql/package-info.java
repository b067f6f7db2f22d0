/** Reads SQL text: its kind, hints, shape and tables. */
@NullMarked
package io.sluice.internal.sql;

import org.jspecify.annotations.NullMarked;
