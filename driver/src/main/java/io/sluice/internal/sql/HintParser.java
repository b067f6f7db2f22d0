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
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.TokenMgrException;

/** Picks Sluice's hints from among the database's, with JSqlParser's tokenizer. */
final class HintParser {
  private final List<String> tokens;

  private HintParser(List<String> tokens) {
    this.tokens = tokens;
  }

  /** Reads a hint's body, given in lower case. */
  static Hints parse(String body) {
    return body.isEmpty() ? Hints.NONE : new HintParser(tokenize(body)).hints();
  }

  private static List<String> tokenize(String body) {
    List<String> tokens = new ArrayList<>();
    CCJSqlParserTokenManager source = CCJSqlParserUtil.newParser(body).token_source;
    try {
      for (var token = source.getNextToken();
          token.kind != CCJSqlParserConstants.EOF;
          token = source.getNextToken()) {
        tokens.add(token.image);
      }
    } catch (TokenMgrException e) {
      tokens.add("");
    }
    return tokens;
  }

  private Hints hints() {
    Hints hints = Hints.NONE;
    for (int i = 0; i < tokens.size(); i++) {
      if (at(i + 1).equals("=")) {
        hints = hints.followedBy(setting(at(i), at(i + 2)));
      } else if (at(i).equals(PARALLEL) && at(i + 2).matches("\\d{1,4}")) {
        hints = hints.followedBy(new Hints(UNSET, UNSET, UNSET, Integer.parseInt(at(i + 2)), null));
      }
    }
    return hints;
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

  private String at(int i) {
    return i < tokens.size() ? tokens.get(i) : "";
  }
}
