/** Sluice's meters and context propagation for Micrometer, which the application must bring. */
@NullMarked
package io.sluice.micrometer;

import org.jspecify.annotations.NullMarked;
