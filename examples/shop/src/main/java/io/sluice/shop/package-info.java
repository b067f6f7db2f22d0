/** A service with an API, an export that streams, and tenants. */
@NullMarked
package io.sluice.shop;

import org.jspecify.annotations.NullMarked;
