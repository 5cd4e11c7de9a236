import { defineConfig } from "drizzle-kit";

export default defineConfig({
  dialect: "sqlite",
  driver: "durable-sqlite",
  casing: "snake_case",
  schema: ["src/**/tables.ts", "src/runtime/tables/*.ts"],
  out: "migrations/team",
});
