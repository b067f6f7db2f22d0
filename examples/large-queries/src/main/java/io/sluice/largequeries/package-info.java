/** Fast queries beside slow ones, without the large-query limit and with it. */
@NullMarked
package io.sluice.largequeries;

import org.jspecify.annotations.NullMarked;
