/** Throw-away database servers for the tests and benchmarks. */
@NullMarked
package io.sluice.servers;

import org.jspecify.annotations.NullMarked;
