/** Short queries beside a flood of reports on a real database, under each way of coping with it. */
@NullMarked
package io.sluice.bench.flood;

import org.jspecify.annotations.NullMarked;
