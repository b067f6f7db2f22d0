/** How long a shape's runs have taken, and what is expected of its next. */
@NullMarked
package io.sluice.internal.latency;

import org.jspecify.annotations.NullMarked;
