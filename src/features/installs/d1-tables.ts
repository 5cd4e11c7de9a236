import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

/** Workspaces that installed Oski by OAuth. */
export const installs = sqliteTable("installs", {
  /** Slack's id for the workspace or organisation. */
  slackId: text().primaryKey(),
  /** The name of the team's object. */
  team: text().notNull(),
  name: text().notNull(),
  /** Encrypted with OSKI_SECRET_KEY. Null once the app is uninstalled or its token revoked. */
  sealedToken: text(),
  installedBy: text().notNull(),
  installedAt: integer().notNull(),
});
