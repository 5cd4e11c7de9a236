import { type Listening, listen } from "../server.ts";
import { type Delivery, type DeliveryOptions, SlackApp, type SlackOptions } from "./app.ts";
import { type Interactions, playInteractions } from "./interactions.ts";
import { type People, playPeople } from "./people.ts";
import { type Call, type Fault, type FaultRule, WebApi } from "./web-api.ts";
import { SlackTeam } from "./workspace.ts";

export type SlackWorkspace = SlackTeam & People & Interactions;

interface Controls extends Listening {
  /** The SDK's `slackApiUrl`. */
  apiUrl: string;
  signingSecret: string;
  /** Every call from every workspace, in order. */
  calls: Call[];
  callsTo(method: string): Call[];
  /** Says where Oski runs. */
  connect(oskiUrl: string): void;
  deliver(payload: object, options?: DeliveryOptions): Promise<Delivery>;
  /** Fails a method (`*` for all) for the next `times` calls, or whenever a function says so. */
  fail(method: string, fault: Fault | FaultRule, times?: number): void;
  heal(): void;
  /** Another workspace with the same default people and channels, and a token of its own. */
  addWorkspace(teamId: string): SlackWorkspace;
}

/** The server, which is also its first workspace, THOME. */
export type SlackStandIn = SlackWorkspace & Controls;

export async function startSlack(options: SlackOptions = {}): Promise<SlackStandIn> {
  const app = new SlackApp(options);
  const api = new WebApi(app);
  const server = await listen((exchange) => api.handle(exchange));
  app.url = server.url;
  const controls: Controls = {
    ...server,
    apiUrl: `${server.url}/api/`,
    signingSecret: app.signingSecret,
    calls: api.calls,
    callsTo: (method) => api.calls.filter((call) => call.method === method),
    connect(oskiUrl) {
      app.oskiUrl = oskiUrl;
    },
    deliver: (payload, delivery) => app.deliver(payload, delivery),
    fail(method, fault, times = typeof fault === "function" ? Infinity : 1) {
      let left = times;
      api.faults.set(method, (call) => {
        if (left <= 0) return undefined;
        const chosen = typeof fault === "function" ? fault(call) : fault;
        if (chosen) left--;
        return chosen;
      });
    },
    heal: () => api.faults.clear(),
    addWorkspace(teamId) {
      const workspace = new SlackTeam(app, teamId);
      return Object.assign(workspace, playPeople(workspace), playInteractions(workspace));
    },
  };
  return Object.assign(controls.addWorkspace("THOME"), controls);
}
