package io.sluice.internal.sql;

import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.CCJSqlParserTreeConstants;
import net.sf.jsqlparser.parser.Node;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.StringProvider;
import net.sf.jsqlparser.parser.feature.FeatureConfiguration;
import net.sf.jsqlparser.schema.Table;

/**
 * Finds one statement's tables with JSqlParser, on the calling thread. It walks the syntax tree,
 * because {@code TablesNamesFinder} drops a table that shares its name with an alias or a CTE.
 */
final class TableParser extends CCJSqlParser {
  /** An ordinary statement takes fewer steps than it has characters. */
  private static final int MAX_STEPS = 5 * Tables.MAX_LENGTH;

  private static final Pattern STRING_EXPECTED =
      Pattern.compile("(?i)\\b(date|time|timestamp|zone|interval|escape|separator) ?\\?");

  private final Set<String> names;
  private int steps;
  private boolean sawTable;

  private TableParser(String sql, Set<String> names) {
    super(new StringProvider(sql));
    this.names = names;
  }

  /**
   * Adds each table's name, with and without its qualifiers.
   *
   * @return false if the parser did not understand the statement
   */
  static boolean addTables(String shape, Lexicon lexicon, Set<String> names) {
    // The grammar takes no parameter where SQL takes only a literal.
    String sql = STRING_EXPECTED.matcher(shape).replaceAll("$1 '1'").replace("?", " 1 ");
    try {
      TableParser parser = new TableParser(sql, names);
      parser.withSquareBracketQuotation(lexicon.has(Syntax.BRACKET_NAMES));
      parser.withAllowComplexParsing(false).Statement();
      parser.collect(parser.getASTRoot(), Set.of());
      return parser.sawTable && parser.getNextToken().kind == CCJSqlParserConstants.EOF;
    } catch (ParseException | RuntimeException | StackOverflowError e) {
      return false;
    }
  }

  /** The grammar asks this at every expression, so it is where backtracking can be cut short. */
  @Override
  public FeatureConfiguration getConfiguration() {
    if (++steps > MAX_STEPS) {
      throw new IllegalStateException("Too many steps");
    }
    return super.getConfiguration();
  }

  private void collect(Node node, Set<String> outerCtes) {
    Set<String> ctes = outerCtes;
    for (int i = 0; i < node.jjtGetNumChildren(); i++) {
      Node child = node.jjtGetChild(i);
      if (child.getId() == CCJSqlParserTreeConstants.JJTTABLENAME
          && child.jjtGetValue() instanceof Table table) {
        // Only a FROM item can mean a CTE: the target of a write never does.
        add(table, node.getId() == CCJSqlParserTreeConstants.JJTFROMITEM ? ctes : Set.of());
      }
      collect(child, ctes);
      if (child.getId() == CCJSqlParserTreeConstants.JJTWITHITEM) {
        ctes = new HashSet<>(ctes);
        ctes.add(Tables.plain(child.jjtGetFirstToken().image));
      }
    }
  }

  private void add(Table table, Set<String> ctes) {
    sawTable = true;
    String name = Tables.plain(table.getFullyQualifiedName());
    if (!ctes.contains(name)) {
      int dot = -1;
      do {
        names.add(name.substring(dot + 1));
        dot = name.indexOf('.', dot + 1);
      } while (dot >= 0);
    }
  }
}
