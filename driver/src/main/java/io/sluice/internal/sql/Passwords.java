package io.sluice.internal.sql;

/** Finds the passwords that are written as names: {@code IDENTIFIED BY new REPLACE old}. */
final class Passwords {
  private enum Place {
    ELSEWHERE,
    AFTER_IDENTIFIED,
    BEFORE_PLUGIN,
    BEFORE_PASSWORD,
    AFTER_PASSWORD
  }

  private Place place = Place.ELSEWHERE;

  /**
   * Whether the lexer's token is part of a password. Must see every token.
   *
   * @param adjoins whether it touches the one before, as the parts of {@code pa#1} do
   */
  boolean include(Lexer lexer, boolean adjoins) {
    // Apart from the rest, so that it is small enough to be inlined into the scanner.
    return (place != Place.ELSEWHERE || lexer.spells("identified")) && follow(lexer, adjoins);
  }

  private boolean follow(Lexer lexer, boolean adjoins) {
    Place before = place;
    place = Place.ELSEWHERE;
    if (lexer.spells(";") || lexer.spells(",") || lexer.spells(")")) {
      return false;
    } else if (before == Place.BEFORE_PASSWORD || (before == Place.AFTER_PASSWORD && adjoins)) {
      place = Place.AFTER_PASSWORD;
      return true;
    } else if (lexer.spells(before == Place.AFTER_PASSWORD ? "replace" : "by")) {
      place = Place.BEFORE_PASSWORD;
    } else if (before == Place.BEFORE_PLUGIN || lexer.spells("identified")) {
      place = Place.AFTER_IDENTIFIED;
    } else if (before == Place.AFTER_IDENTIFIED && lexer.spells("with")) {
      place = Place.BEFORE_PLUGIN;
    }
    return false;
  }
}
