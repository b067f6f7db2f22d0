/** The benchmarks, started by {@link io.sluice.bench.Bench}. */
@NullMarked
package io.sluice.bench;

import org.jspecify.annotations.NullMarked;
