/** Who runs now. No JDBC, no threads and no I/O; time comes from an injected clock. */
@NullMarked
package io.sluice.internal.admission;

import org.jspecify.annotations.NullMarked;
