package io.sluice.internal.sql;

import io.sluice.internal.runtime.Hashes;
import java.util.HexFormat;

/**
 * What names a shape outside this JVM. It is small whatever the shape's length, so it can be kept.
 *
 * @param id the first 16 hex digits of the SHA-256 of the shape as it is shown, or of its whole
 *     text where that is cut short, in UTF-8. Users keep these in rules, so no release may change
 *     them
 * @param sql the start of the shape as it is shown
 */
public record Digest(String id, String sql) {
  static final int LONGEST_SQL = 1000;

  static Digest of(String whole, String shown) {
    return new Digest(
        HexFormat.of().formatHex(Hashes.sha256(whole), 0, 8),
        shown.length() <= LONGEST_SQL ? shown : shown.substring(0, LONGEST_SQL) + "...");
  }
}
