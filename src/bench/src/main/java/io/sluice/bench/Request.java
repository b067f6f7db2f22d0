package io.sluice.bench;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** What follows a benchmark's name: words, and from the first dash on, options for JMH. */
public record Request(Effort effort, List<String> words, List<String> jmhOptions) {
  static final class UnknownWord extends RuntimeException {
    UnknownWord(String word, Collection<String> known) {
      super("Unknown word '" + word + "'. Choose from quick, full, " + String.join(", ", known));
    }
  }

  static Request parse(List<String> args) {
    List<String> words = new ArrayList<>(args.stream().takeWhile(a -> !a.startsWith("-")).toList());
    List<String> options = args.subList(words.size(), args.size());
    Effort effort =
        words.remove("quick") ? Effort.QUICK : words.remove("full") ? Effort.FULL : Effort.NORMAL;
    return new Request(effort, words, options);
  }

  public void allowOnly(Collection<String> known) {
    for (String word : words) {
      if (!known.contains(word)) {
        throw new UnknownWord(word, known);
      }
    }
  }

  /** The choices that a word names, or all of them if none is named. */
  <T> List<T> pick(List<T> choices) {
    return pick(choices, choices);
  }

  public <T> List<T> pick(List<T> choices, List<T> ifNoneIsNamed) {
    List<T> named = choices.stream().filter(choice -> words.contains(choice.toString())).toList();
    return named.isEmpty() ? ifNoneIsNamed : named;
  }
}
