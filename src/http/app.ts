import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { showMissingPage } from "../console/failure.tsx";
import { pageRoutes } from "../console/index.ts";
import { writeLog } from "../core/log.ts";
import { messageOf, REFUSAL_STATUS, Refusal } from "../core/refusal.ts";
import { parseSettings, type Settings, secretsIn } from "../core/settings.ts";
import { oauthRoutes } from "../features/installs/routes.ts";
import { apiRoutes } from "./api/index.ts";
import type { App } from "./context.ts";
import { agentRoutes } from "./index.ts";
import { slackRoutes } from "./slack.ts";

const parsed = new WeakMap<object, Settings>();

function refuse({ code, message }: Refusal): Response {
  const headers = code === "unauthorized" ? { "www-authenticate": "Bearer" } : undefined;
  return Response.json({ error: { code, message } }, { status: REFUSAL_STATUS[code], headers });
}

export const app = new Hono<App>()
  .use((c, next) => {
    const settings = parsed.get(c.env) ?? parseSettings(c.env);
    parsed.set(c.env, settings);
    c.set("settings", settings);
    return next();
  })
  .get("/healthz", (c) => c.json({ ok: true }))
  .route("/slack", slackRoutes)
  .route("/slack", oauthRoutes)
  .route("/", agentRoutes)
  .route("/api/v1", apiRoutes)
  .route("/", pageRoutes)
  .notFound((c) =>
    c.req.header("sec-fetch-dest") === "document"
      ? showMissingPage(c)
      : refuse(new Refusal("not_found", `There is no route ${c.req.method} ${c.req.path}.`)),
  )
  .onError((error, c) => {
    if (error instanceof HTTPException) return error.getResponse();
    const isExpected = error instanceof Refusal && error.code !== "misconfigured";
    if (!isExpected)
      writeLog("request.failed", { path: c.req.path, error: messageOf(error) }, secretsIn(c.env));
    return refuse(
      error instanceof Refusal ? error : new Refusal("unavailable", "Oski could not serve this. Try again."),
    );
  });
