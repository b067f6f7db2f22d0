/** Who has used the database in the last hour, in bounded memory. No I/O. */
@NullMarked
package io.sluice.internal.usage;

import org.jspecify.annotations.NullMarked;
