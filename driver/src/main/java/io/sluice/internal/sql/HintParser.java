package io.sluice.internal.sql;

import static io.sluice.internal.sql.HintReader.MEMORY;
import static io.sluice.internal.sql.HintReader.PARALLEL;
import static io.sluice.internal.sql.HintReader.PARALLELISM;
import static io.sluice.internal.sql.HintReader.PRIORITY;
import static io.sluice.internal.sql.Values.UNSET;

import java.util.ArrayList;
import java.util.List;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.CCJSqlParserTokenManager;
import net.sf.jsqlparser.parser.SimpleCharStream;
import net.sf.jsqlparser.parser.StringProvider;
import net.sf.jsqlparser.parser.TokenMgrException;

/** Picks Sluice's hints from among the database's, with JSqlParser's tokenizer. */
final class HintParser {
  private final List<String> words = new ArrayList<>();

  private HintParser() {}

  /** Reads a hint's body, given in lower case. */
  static Hints parse(String body) {
    HintParser parser = new HintParser();
    String rest = parser.tokenize(tame(body));
    if (!rest.isBlank()) {
      // A stray quote in one of the database's hints must not hide the hints after it.
      parser.tokenize(rest.replace('\'', '_').replace('"', '_'));
    }
    return parser.hints();
  }

  /**
   * Makes part of a word of each character that means nothing in Sluice's hints. The tokenizer
   * would take some of them for comments, and fail on others.
   */
  private static String tame(String body) {
    char[] chars = body.toCharArray();
    for (int i = 0; i < chars.length; i++) {
      char c = chars[i];
      if (Chars.isSpace(c) || Character.isSpaceChar(c) || c == ';') {
        chars[i] = ' ';
      } else if (c == '`') {
        chars[i] = '"';
      } else if ((c < 'a' || c > 'z') && !Chars.isDigit(c) && ".=(),'\"".indexOf(c) < 0) {
        chars[i] = '_';
      }
    }
    return new String(chars) + ' ';
  }

  /** Adds the text's words, and returns what the tokenizer could not read. */
  private String tokenize(String text) {
    var source = new CCJSqlParserTokenManager(new SimpleCharStream(new StringProvider(text)));
    int end = 0;
    boolean inWord = false;
    try {
      for (var token = source.getNextToken();
          token.kind != CCJSqlParserConstants.EOF;
          token = source.getNextToken()) {
        String image = token.image.strip();
        int start = text.indexOf(image, end);
        boolean continuesWord = inWord && start == end;
        inWord = !isPunctuation(image);
        if (inWord && continuesWord) { // 1.5GB is two tokens.
          words.set(words.size() - 1, at(words.size() - 1) + image);
        } else {
          words.add(image);
        }
        end = start + image.length();
      }
      return "";
    } catch (TokenMgrException e) {
      return text.substring(end);
    }
  }

  private static boolean isPunctuation(String word) {
    return word.length() == 1 && "=(),".contains(word);
  }

  private Hints hints() {
    Hints hints = Hints.NONE;
    int depth = 0;
    String call = "";
    for (int i = 0; i < words.size(); i++) {
      if (at(i).equals("(") && depth++ == 0) {
        call = at(i - 1);
      } else if (at(i).equals(")") && depth > 0) {
        depth--;
      } else if (depth == 1 && call.equals(PARALLEL) && at(i).matches("\\d{1,9}")) {
        int degree = Math.max(1, Integer.parseInt(at(i)));
        hints = hints.followedBy(new Hints(UNSET, UNSET, UNSET, degree, null));
      } else if (at(i + 1).equals("=")) {
        String name = unquote(at(i));
        if (depth == 0 ? name.equals(PRIORITY) : depth == 1 && call.equals("set_var")) {
          hints = hints.followedBy(setting(name, valueAt(i + 2)));
        }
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

  private static String unquote(String word) {
    boolean quoted = word.length() > 1 && (word.startsWith("'") || word.startsWith("\""));
    return quoted ? word.substring(1, word.length() - 1) : word;
  }

  private String at(int i) {
    return i >= 0 && i < words.size() ? words.get(i) : "";
  }
}
