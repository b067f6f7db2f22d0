package io.sluice.internal.sql;

import static io.sluice.internal.sql.HintReader.MEMORY;
import static io.sluice.internal.sql.HintReader.PARALLEL;
import static io.sluice.internal.sql.HintReader.PARALLELISM;
import static io.sluice.internal.sql.HintReader.PRIORITY;
import static io.sluice.internal.sql.Values.UNSET;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Picks Sluice's hints from among the database's. */
final class HintParser {
  /**
   * Quoted text, a punctuation mark or a word. A hint has no comments, and a stray quote in one of
   * the database's must not hide the hints after it, so the {@link Lexer} does not fit.
   */
  private static final Pattern WORD =
      Pattern.compile("'[^']*+'|\"[^\"]*+\"|`[^`]*+`|[=(),]|[^=(),;'\"`\\p{Cc}\\p{Z}]++");

  private final List<String> words;

  private HintParser(String body) {
    words = WORD.matcher(body).results().map(MatchResult::group).toList();
  }

  /** Reads a hint's body, given in lower case. */
  static Hints parse(String body) {
    return new HintParser(body).hints();
  }

  private Hints hints() {
    Hints hints = Hints.NONE;
    int depth = 0;
    String call = "";
    for (int i = 0; i < words.size(); i++) {
      boolean inSetVar = depth == 1 && call.equals("set_var");
      if (at(i).equals("(") && depth++ == 0) {
        call = at(i - 1);
      } else if (at(i).equals(")") && depth > 0) {
        depth--;
      } else if (depth == 1 && call.equals(PARALLEL) && at(i).matches("\\d{1,9}")) {
        int degree = Math.max(1, Integer.parseInt(at(i)));
        hints = hints.followedBy(new Hints(UNSET, UNSET, UNSET, degree, null));
      } else if (at(i + 1).equals("=")) {
        String name = unquote(at(i));
        if (depth == 0 ? name.equals(PRIORITY) : inSetVar) {
          hints = hints.followedBy(setting(name, valueAt(i + 2)));
        }
      } else if (inSetVar && isQuoted(at(i)) && !at(i - 1).equals("=")) {
        // Doris's guide puts whole assignments in quotes.
        hints = hints.followedBy(parse("set_var(" + unquote(at(i)) + ")"));
      }
    }
    return hints;
  }

  private String valueAt(int i) {
    return unquote(at(i)) + (at(i + 1).matches("[kmg]b") ? at(i + 1) : "");
  }

  private static Hints setting(String name, String value) {
    try {
      return switch (name) {
        case PRIORITY -> new Hints(Values.priority(value), UNSET, UNSET, UNSET, null);
        case MEMORY -> new Hints(UNSET, Values.memory(value), UNSET, UNSET, null);
        case PARALLELISM -> new Hints(UNSET, UNSET, Values.parallelism(value), UNSET, null);
        default -> Hints.NONE;
      };
    } catch (IllegalArgumentException e) {
      return HintReader.error("Bad value for " + name + " in a hint: " + e.getMessage());
    }
  }

  private static boolean isQuoted(String word) {
    return word.length() > 1 && "'\"`".indexOf(word.charAt(0)) >= 0;
  }

  private static String unquote(String word) {
    return isQuoted(word) ? word.substring(1, word.length() - 1) : word;
  }

  private String at(int i) {
    return i >= 0 && i < words.size() ? words.get(i) : "";
  }
}
