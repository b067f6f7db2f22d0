/** From a statement, who runs it and the settings to a queue, a priority and demands. No I/O. */
@NullMarked
package io.sluice.internal.routing;

import org.jspecify.annotations.NullMarked;
