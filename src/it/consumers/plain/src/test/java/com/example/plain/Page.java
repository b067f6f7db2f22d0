package com.example.plain;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** A page of Sluice's manual. */
record Page(String name) {
  /** The code blocks in the languages that a regular expression matches. */
  List<String> blocks(String languages) throws IOException {
    String text = Files.readString(Path.of(System.getProperty("docs"), name));
    return Pattern.compile("(?s)```(?:" + languages + ")\n(.*?)```")
        .matcher(text)
        .results()
        .map(block -> block.group(1))
        .toList();
  }
}
