/** Short queries against a flood of reports, without Sluice and with it. */
@NullMarked
package io.sluice.demo;

import org.jspecify.annotations.NullMarked;
