package io.sluice.internal.config;

import java.sql.SQLException;

/** Looks at the settings in force, and makes one change to them. */
public interface SettingsChange {
  ChangeResult applyTo(SettingsStore store) throws ConfigException, SQLException;
}
