/** All that differs between connection pools, one class each. No pool is a dependency. */
@NullMarked
package io.sluice.internal.pool;

import org.jspecify.annotations.NullMarked;
