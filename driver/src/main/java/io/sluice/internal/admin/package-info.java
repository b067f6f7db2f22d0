/** Sluice's own SQL, which shows and changes the queues of a running system. */
@NullMarked
package io.sluice.internal.admin;

import org.jspecify.annotations.NullMarked;
