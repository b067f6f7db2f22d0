/**
 * The sets of queues of this JVM, their databases and connection sources, reloading and
 * housekeeping.
 */
@NullMarked
package io.sluice.internal.engine;

import org.jspecify.annotations.NullMarked;
