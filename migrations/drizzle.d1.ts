import { defineConfig } from "drizzle-kit";

export default defineConfig({
  dialect: "sqlite",
  casing: "snake_case",
  schema: ["src/runtime/d1.ts", "src/**/d1-tables.ts"],
  out: "migrations/d1",
});
