/** One connection's session, and each of its statements from arrival to release. */
@NullMarked
package io.sluice.internal.execution;

import org.jspecify.annotations.NullMarked;
