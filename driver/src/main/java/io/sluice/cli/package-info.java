/** The command line of the "all" jar. */
@NullMarked
package io.sluice.cli;

import org.jspecify.annotations.NullMarked;
