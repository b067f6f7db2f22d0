/** A statement's way through Sluice, per-connection state, reloads and the timer. */
@NullMarked
package io.sluice.internal.engine;

import org.jspecify.annotations.NullMarked;
