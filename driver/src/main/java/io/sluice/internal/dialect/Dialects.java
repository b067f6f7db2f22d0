package io.sluice.internal.dialect;

import io.sluice.internal.config.DialectName;
import io.sluice.internal.sql.Lexicon;

/** Makes the dialect of each name. */
public final class Dialects {
  private Dialects() {}

  /** A new one, since a dialect keeps what it learns of its database. */
  public static Dialect named(DialectName name) {
    return switch (name) {
      case POSTGRESQL -> new PostgresDialect();
      case MARIADB -> new MySqlFamilyDialect(new MariaDbExplainer(), MySqlCatalog.MARIADB_ACCOUNTS);
      case MYSQL -> new MySqlFamilyDialect(new MySqlExplainer(), MySqlCatalog.ACCOUNTS);
      case H2 -> new H2Dialect();
      case POSTGRESQL_COMPATIBLE -> new CompatibleDialect(named(DialectName.POSTGRESQL));
      case MYSQL_COMPATIBLE -> new CompatibleDialect(named(DialectName.MYSQL));
      case SQLSERVER -> new GenericDialect(Lexicon.SQLSERVER);
      case ORACLE -> new GenericDialect(Lexicon.ORACLE);
      case GENERIC -> new GenericDialect(Lexicon.GENERIC);
    };
  }
}
