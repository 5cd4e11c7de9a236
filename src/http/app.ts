import { apiRoutes } from "./api/index.ts";
import { baseApp } from "./base-app.ts";
import { agentRoutes } from "./index.ts";
import { slackRoutes } from "./slack.ts";

export const app = baseApp()
  .get("/healthz", (c) => c.json({ ok: true }))
  .route("/slack", slackRoutes)
  .route("/", agentRoutes)
  .route("/api/v1", apiRoutes)
  // Loaded on first use, so that a cold start for Slack or an agent pays for no page.
  .notFound(async (c) =>
    (await import("./browser-app.ts")).browserApp.fetch(c.req.raw, c.env, c.executionCtx),
  );
