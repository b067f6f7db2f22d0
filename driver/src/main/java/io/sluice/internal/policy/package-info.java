/** What a routed statement is charged, in its queue and on its database's workers. */
@NullMarked
package io.sluice.internal.policy;

import org.jspecify.annotations.NullMarked;
