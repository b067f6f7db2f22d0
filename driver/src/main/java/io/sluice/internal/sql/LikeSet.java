package io.sluice.internal.sql;

import static io.sluice.internal.sql.LikePattern.ANY;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Matches a text against many {@link LikePattern}s in one pass, so that the time grows with the
 * text plus the patterns and not with their product. Immutable.
 *
 * <p>All segments are in one trie, which is entered at each character. Each pattern waits for its
 * next segment, and takes the first occurrence that starts after its previous one.
 */
public final class LikeSet {
  private static final int NONE = -1;

  private static final class Node {
    int[] characters = {};
    Node[] children = {};

    /** The number of the segment that ends here. */
    int segment = NONE;

    @Nullable Node child(int character) {
      for (int i = 0; i < characters.length; i++) {
        if (characters[i] == character) {
          return children[i];
        }
      }
      return null;
    }

    Node addChild(int character) {
      Node child = child(character);
      if (child == null) {
        child = new Node();
        characters = Arrays.copyOf(characters, characters.length + 1);
        children = Arrays.copyOf(children, characters.length);
        characters[characters.length - 1] = character;
        children[characters.length - 1] = child;
      }
      return child;
    }
  }

  private final Node root = new Node();
  private final List<LikePattern> patterns;

  /** For each pattern, the numbers of its segments. */
  private final int[][] steps;

  private int segments;

  public LikeSet(List<LikePattern> patterns) {
    this.patterns = List.copyOf(patterns);
    steps = new int[patterns.size()][];
    for (int i = 0; i < steps.length; i++) {
      steps[i] = patterns.get(i).segments.stream().mapToInt(this::number).toArray();
    }
  }

  private int number(int[] segment) {
    Node node = root;
    for (int character : segment) {
      node = node.addChild(character);
    }
    if (node.segment == NONE) {
      node.segment = segments++;
    }
    return node.segment;
  }

  /** The indexes of the patterns that match the whole text. */
  public BitSet matching(String text) {
    Search search = new Search();
    search.read(LikePattern.START);
    for (int i = 0; i < text.length() && steps.length > 0; ) {
      int c = text.codePointAt(i);
      i += Character.charCount(c);
      search.read(LikePattern.fold(c));
    }
    search.read(LikePattern.END);
    return search.matched;
  }

  private final class Search {
    final BitSet matched = new BitSet();

    // For each segment, a linked list of the patterns that wait for it.
    private final int[] firstWaiter = new int[segments];
    private final int[] nextWaiter = new int[steps.length];

    // For each pattern, how many of its segments were found, and where the last of them ended.
    private final int[] found = new int[steps.length];
    private final int[] foundEnd = new int[steps.length];

    private List<Node> active = new ArrayList<>();
    private List<Node> spare = new ArrayList<>();
    private int position;

    Search() {
      Arrays.fill(firstWaiter, NONE);
      for (int pattern = 0; pattern < steps.length; pattern++) {
        await(pattern);
      }
    }

    void read(int character) {
      position++;
      List<Node> before = active;
      active = spare;
      before.add(root);
      for (Node node : before) {
        enter(node.child(character));
        enter(character < 0 ? null : node.child(ANY));
      }
      before.clear();
      spare = before;
    }

    private void enter(@Nullable Node node) {
      if (node == null) {
        return;
      }
      active.add(node);
      if (node.segment == NONE) {
        return;
      }
      int pattern = firstWaiter[node.segment];
      firstWaiter[node.segment] = NONE;
      while (pattern != NONE) {
        int next = nextWaiter[pattern];
        int start = position - patterns.get(pattern).segments.get(found[pattern]).length;
        if (start >= foundEnd[pattern]) {
          found[pattern]++;
          foundEnd[pattern] = position;
        }
        await(pattern);
        pattern = next;
      }
    }

    private void await(int pattern) {
      if (found[pattern] == steps[pattern].length) {
        matched.set(pattern);
      } else {
        int segment = steps[pattern][found[pattern]];
        nextWaiter[pattern] = firstWaiter[segment];
        firstWaiter[segment] = pattern;
      }
    }
  }
}
