import type { Miniflare } from "miniflare";
import type { Migration } from "./bundle.ts";

export type LocalDatabase = Awaited<ReturnType<Miniflare["getD1Database"]>>;

/** Keeps the record that `wrangler d1 migrations apply` keeps, so either can go on from the other. */
export async function applyMigrations(db: LocalDatabase, migrations: Migration[]): Promise<void> {
  await db.exec(
    "CREATE TABLE IF NOT EXISTS d1_migrations(id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, applied_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP NOT NULL)",
  );
  const applied = (await db.prepare("SELECT name FROM d1_migrations").raw()).flat();
  for (const { name, statements } of migrations) {
    if (applied.includes(name)) continue;
    await db.batch([
      ...statements.map((statement) => db.prepare(statement)),
      db.prepare("INSERT INTO d1_migrations (name) VALUES (?)").bind(name),
    ]);
  }
}
