package io.sluice.internal.sql;

import java.util.Set;

/**
 * Finds the passwords that are written as names: {@code IDENTIFIED BY new REPLACE old}, and {@code
 * PASSWORD = new} in a statement about an account. Elsewhere, that word is a column's name.
 */
final class Passwords {
  private static final Set<String> ACCOUNTS = Chars.words("user role login group master");

  /** What can follow PASSWORD in place of one. */
  private static final Set<String> OPTIONS = Chars.words("null expire history reuse require");

  private enum Place {
    START,
    ELSEWHERE,
    AFTER_SET,
    AFTER_CREATE,
    AFTER_IDENTIFIED,
    BEFORE_PLUGIN,
    AFTER_KEYWORD,
    BEFORE_EQUALS,
    BEFORE_PASSWORD,
    AFTER_PASSWORD
  }

  private Place place = Place.START;
  private boolean aboutAccount;

  /**
   * Whether the lexer's token is part of a password. Must see every token.
   *
   * @param adjoins whether it touches the one before, as the parts of {@code pa#1} do
   */
  boolean include(Lexer lexer, boolean adjoins) {
    // Apart from the rest, so that it is small enough to be inlined into the scanner.
    if (place == Place.ELSEWHERE && !aboutAccount && !isLandmark(lexer)) {
      return false;
    }
    place = next(lexer, adjoins);
    return place == Place.AFTER_PASSWORD;
  }

  private static boolean isLandmark(Lexer lexer) {
    return lexer.spells("identified") || defines(lexer) || lexer.spells(";");
  }

  private static boolean defines(Lexer lexer) {
    return lexer.spells("create") || lexer.spells("alter");
  }

  private Place next(Lexer lexer, boolean adjoins) {
    if (lexer.spells(";")) {
      aboutAccount = false;
      return Place.START;
    } else if (lexer.spells(",") || lexer.spells(")")) {
      return Place.ELSEWHERE;
    }
    Place next =
        switch (place) {
          case START -> to(Place.AFTER_SET, lexer.spells("set"));
          case AFTER_SET -> to(Place.AFTER_KEYWORD, lexer.spells("password"));
          case AFTER_CREATE -> {
            aboutAccount = ACCOUNTS.stream().anyMatch(lexer::spells);
            yield to(Place.AFTER_CREATE, lexer.spells("or") || lexer.spells("replace"));
          }
          case AFTER_IDENTIFIED ->
              lexer.spells("by")
                  ? Place.BEFORE_PASSWORD
                  : to(Place.BEFORE_PLUGIN, lexer.spells("with"));
          case BEFORE_PLUGIN -> lexer.spells("by") ? Place.BEFORE_PASSWORD : Place.AFTER_IDENTIFIED;
          case AFTER_KEYWORD -> afterKeyword(lexer);
          case BEFORE_EQUALS -> lexer.spells("=") ? Place.AFTER_KEYWORD : place;
          case BEFORE_PASSWORD -> Place.AFTER_PASSWORD;
          case AFTER_PASSWORD ->
              adjoins ? place : to(Place.BEFORE_PASSWORD, lexer.spells("replace"));
          case ELSEWHERE -> place;
        };
    if (next != Place.ELSEWHERE) {
      return next;
    } else if (aboutAccount && (lexer.spells("password") || lexer.spells("old_password"))) {
      return Place.AFTER_KEYWORD;
    }
    return defines(lexer)
        ? Place.AFTER_CREATE
        : to(Place.AFTER_IDENTIFIED, lexer.spells("identified"));
  }

  /** The longest way to a password is MySQL's {@code SET PASSWORD FOR ann = PASSWORD(new)}. */
  private static Place afterKeyword(Lexer lexer) {
    if (lexer.spells("=") || lexer.spells("(") || lexer.spells("password")) {
      return Place.AFTER_KEYWORD;
    }
    return lexer.spells("for")
        ? Place.BEFORE_EQUALS
        : to(Place.AFTER_PASSWORD, OPTIONS.stream().noneMatch(lexer::spells));
  }

  private static Place to(Place next, boolean condition) {
    return condition ? next : Place.ELSEWHERE;
  }
}
