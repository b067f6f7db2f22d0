/** What Sluice takes from the JVM: a clock, threads and the log. */
@NullMarked
package io.sluice.internal.runtime;

import org.jspecify.annotations.NullMarked;
