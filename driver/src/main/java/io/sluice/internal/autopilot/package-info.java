/** Keeps heavy statements out of the way of light ones, with no rules. */
@NullMarked
package io.sluice.internal.autopilot;

import org.jspecify.annotations.NullMarked;
