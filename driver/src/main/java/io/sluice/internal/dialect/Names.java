package io.sluice.internal.dialect;

import io.sluice.internal.sql.Shape;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names in a statement, to compare with the functions and views of a database's catalog. */
final class Names {
  private static final String NAME = "(?:`[^`]*+`)++|(?:\"[^\"]*+\")++|[\\w$\\P{ASCII}]++";

  /** A name with its qualifiers, and the parenthesis that makes it a call. */
  private static final Pattern PATH =
      Pattern.compile("((?:%1$s)(?: ?\\. ?(?:%1$s))*+)( ?\\()?".formatted(NAME));

  private static final Pattern PART = Pattern.compile(NAME);

  private final Set<String> all = new HashSet<>();
  private final Set<String> called = new HashSet<>();
  private final Set<String> callsAsWritten = new HashSet<>();

  Names(Shape shape) {
    for (Matcher path = PATH.matcher(shape.text()); path.find(); ) {
      boolean isCall = path.group(2) != null;
      if (isCall) {
        callsAsWritten.add(path.group(1));
      }
      for (Matcher part = PART.matcher(path.group(1)); part.find(); ) {
        String name = normalize(part.group());
        all.add(name);
        if (isCall) {
          called.add(name); // A qualifier too, which may be a package of functions.
        }
      }
    }
  }

  boolean include(String name) {
    return all.contains(normalize(name));
  }

  boolean includeCallOf(String name) {
    return called.contains(normalize(name));
  }

  /** Whatever stands before an opening parenthesis, keywords included. */
  Set<String> calls() {
    return callsAsWritten;
  }

  private static String normalize(String name) {
    return name.replace("`", "").replace("\"", "").toLowerCase(Locale.ROOT);
  }
}
