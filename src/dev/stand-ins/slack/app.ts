import { createHmac } from "node:crypto";
import { SECOND_MS } from "../../../core/time.ts";
import type { Message, SlackTeam } from "./workspace.ts";

export interface DeliveryOptions {
  /** By default, the route for the payload's kind. */
  path?: string;
  /** Marks the delivery as Slack's nth retry. */
  retry?: number;
  /** Replaces the right signature. */
  signature?: string;
  /** Moves the signed timestamp from the present. */
  skewSeconds?: number;
}

export interface Delivery {
  /** 0 when the connection failed. */
  status: number;
  text: string;
  /** The parsed answer, if it was JSON. */
  body: unknown;
  payload: object;
}

export interface ResponseTarget {
  workspace: SlackTeam;
  channel: string;
  user: string;
  source?: Message;
  issuedAt: number;
  uses: number;
}

export interface SlackOptions {
  now?: () => number;
  signingSecret?: string;
}

/** The Slack app: what all of its workspaces share. */
export class SlackApp {
  readonly id = "AOSKI";
  readonly clientId = "1000.2000";
  readonly clientSecret = "stand-in-client-secret";
  readonly signingSecret: string;
  readonly now: () => number;
  /** The stand-in's own origin. */
  url = "";
  /** The origin that events go to. */
  oskiUrl = "";
  readonly workspacesByToken = new Map<string, SlackTeam>();
  readonly oauthCodes = new Map<string, SlackTeam>();
  readonly triggers = new Map<string, { user: string; issuedAt: number; isUsed: boolean }>();
  readonly responseTargets = new Map<string, ResponseTarget>();
  #lastId = 0;

  constructor({ now = Date.now, signingSecret = "stand-in-signing-secret" }: SlackOptions) {
    this.now = now;
    this.signingSecret = signingSecret;
  }

  newId(kind: string): string {
    return kind + String(++this.#lastId).padStart(8, "0");
  }

  issueTrigger(user: string): string {
    const id = this.newId("trigger.");
    this.triggers.set(id, { user, issuedAt: this.now(), isUsed: false });
    return id;
  }

  issueResponseUrl(target: Omit<ResponseTarget, "issuedAt" | "uses">): string {
    const path = this.newId("/respond/");
    this.responseTargets.set(path, { ...target, issuedAt: this.now(), uses: 0 });
    return this.url + path;
  }

  /** Signs an event, an interaction or a slash command, and posts it in the form that Slack uses for its kind. */
  async deliver(payload: object, options: DeliveryOptions = {}): Promise<Delivery> {
    if (!this.oskiUrl) throw new Error("The Slack stand-in has nowhere to deliver. Call connect(url) first.");
    const { path, type, body } = encode(payload);
    const timestamp = Math.floor(this.now() / SECOND_MS) + (options.skewSeconds ?? 0);
    const signature = createHmac("sha256", this.signingSecret)
      .update(`v0:${timestamp}:${body}`)
      .digest("hex");
    const headers = {
      "content-type": type,
      "x-slack-request-timestamp": String(timestamp),
      "x-slack-signature": options.signature ?? `v0=${signature}`,
      ...(options.retry
        ? { "x-slack-retry-num": String(options.retry), "x-slack-retry-reason": "http_timeout" }
        : {}),
    };
    try {
      const response = await fetch(this.oskiUrl + (options.path ?? path), { method: "POST", headers, body });
      const text = await response.text();
      const isJson = text && response.headers.get("content-type")?.includes("json");
      return { status: response.status, text, body: isJson ? JSON.parse(text) : undefined, payload };
    } catch (error) {
      return { status: 0, text: String(error), body: undefined, payload };
    }
  }
}

const EVENT_TYPES = new Set<unknown>(["event_callback", "url_verification", "app_rate_limited"]);

function encode(payload: object): { path: string; type: string; body: string } {
  const type = "application/x-www-form-urlencoded";
  if ("command" in payload) {
    const fields = Object.entries(payload).map(([name, value]) => [name, String(value ?? "")]);
    return { path: "/slack/commands", type, body: String(new URLSearchParams(fields)) };
  }
  const json = JSON.stringify(payload);
  if ("type" in payload && !EVENT_TYPES.has(payload.type)) {
    return { path: "/slack/interactions", type, body: String(new URLSearchParams({ payload: json })) };
  }
  return { path: "/slack/events", type: "application/json", body: json };
}
