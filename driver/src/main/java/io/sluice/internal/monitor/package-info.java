/** Counts, logs and events. It is given values, and never a statement or a connection. */
@NullMarked
package io.sluice.internal.monitor;

import org.jspecify.annotations.NullMarked;
