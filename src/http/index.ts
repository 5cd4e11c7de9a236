import { Hono } from "hono";
import { createMiddleware } from "hono/factory";
import { LIMITS } from "../core/limits.ts";
import { Refusal } from "../core/refusal.ts";
import { requireBearer } from "./auth.ts";
import { limitBody } from "./body-limit.ts";
import { type App, originOf } from "./context.ts";

const LOOPBACK_ORIGIN = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/;

/** A page that rebinds its name to a local Oski shares that request's origin, but cannot have its certificate. */
const requireKnownOrigin = createMiddleware<App>((c, next) => {
  const origin = c.req.header("origin");
  const own = new URL(c.var.settings.OSKI_PUBLIC_URL ?? originOf(c));
  const isOwn = origin === own.origin && own.protocol === "https:";
  if (origin === undefined || isOwn || LOOPBACK_ORIGIN.test(origin)) return next();
  throw new Refusal("forbidden", "A page of another origin may not call Oski's MCP server.");
});

const limit = limitBody(LIMITS.requestBytes, "A request body");

// Each handler is loaded on first use, so that a cold start for Slack pays for none of them.
export const agentRoutes = new Hono<App>()
  .all("/mcp", requireKnownOrigin, requireBearer, limit, async (c) => (await import("./mcp.ts")).serveMcp(c))
  .get("/api/v1/openapi.json", async (c) => {
    const { describeApi } = await import("./openapi.ts");
    return Response.json(describeApi(c.var.settings.OSKI_PUBLIC_URL ?? originOf(c)));
  });
