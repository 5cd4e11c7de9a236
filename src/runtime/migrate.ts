import { type DrizzleSqliteDODatabase, drizzle } from "drizzle-orm/durable-sqlite";
import { migrate } from "drizzle-orm/durable-sqlite/migrator";
import migrations from "../../migrations/team/migrations.js";

export function openTeamDatabase(storage: DurableObjectStorage): DrizzleSqliteDODatabase {
  return drizzle(storage, { casing: "snake_case" });
}

export function migrateTeamDatabase(db: DrizzleSqliteDODatabase): Promise<void> {
  return migrate(db, migrations);
}
