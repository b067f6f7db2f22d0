package io.sluice.internal.dialect;

import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A database's users and roles at one time, by their names in lower case. */
public final class Roles {
  public static final Roles UNKNOWN = new Roles(List.of());

  private final Map<String, Set<String>> accounts = new HashMap<>();

  /** Each row is {@code name@id}, where the id tells the accounts of one name apart. */
  Roles(List<String> rows) {
    for (String row : rows) {
      int at = row.lastIndexOf('@');
      accounts
          .computeIfAbsent(row.substring(0, at).toLowerCase(Locale.ROOT), name -> new HashSet<>())
          .add(row.substring(at + 1));
    }
  }

  public boolean areKnown() {
    return !accounts.isEmpty();
  }

  public boolean include(String name) {
    return accounts.containsKey(name);
  }

  /** MySQL's hosts, or PostgreSQL's oids. */
  public Set<String> idsOf(String name) {
    return accounts.getOrDefault(name, Set.of());
  }

  /** A name that has one of these ids. */
  public @Nullable String nameOf(Set<String> ids) {
    for (Map.Entry<String, Set<String>> role : accounts.entrySet()) {
      if (!Collections.disjoint(ids, role.getValue())) {
        return role.getKey();
      }
    }
    return null;
  }
}
