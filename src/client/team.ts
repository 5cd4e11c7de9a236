import { type ExportSource, type ImportOptions, sendImport } from "./import.ts";
import { route } from "./routes.ts";
import type { Transport } from "./transport.ts";
import type {
  AuditCheck,
  ImportResult,
  KeptVersion,
  KeyScope,
  KeyView,
  Level,
  Preferences,
  RuleView,
  ScheduleView,
  TrustView,
} from "./types.ts";

/** What admins look after: trust, instructions, schedules, settings, keys and the audit log. */
export class Team {
  readonly #http: Transport;

  constructor(http: Transport) {
    this.#http = http;
  }

  trust(): Promise<TrustView[]> {
    return this.#list("trust");
  }

  /** `caller` is "oski" or a key's name. It is needed when several use the category. */
  grant(category: string, caller?: string): Promise<TrustView> {
    return this.#http.request("POST", "/trust/grant", { body: { category, caller } });
  }

  revoke(category: string, caller?: string): Promise<TrustView> {
    return this.#http.request("POST", "/trust/revoke", { body: { category, caller } });
  }

  floor(category: string, level: Level, caller?: string): Promise<TrustView> {
    return this.#http.request("POST", "/trust/floor", { body: { category, level, caller } });
  }

  async pause(): Promise<void> {
    await this.#http.request("POST", "/pause", { isRepeatable: true });
  }

  async resume(): Promise<void> {
    await this.#http.request("POST", "/resume");
  }

  rules(): Promise<RuleView[]> {
    return this.#list("rules");
  }

  forget(number: number): Promise<RuleView> {
    return this.#http.request("DELETE", route`/rules/${number}`);
  }

  /** Within 30 days of `forget`. */
  restoreRule(number: number): Promise<RuleView> {
    return this.#http.request("POST", route`/rules/${number}/restore`);
  }

  instructions(): Promise<string> {
    return this.#http.send("GET", "/instructions", {}, (response) => response.text());
  }

  async putInstructions(text: string | Uint8Array): Promise<void> {
    await this.#http.request("PUT", "/instructions", { raw: text });
  }

  /** Goes back to the manual that Oski ships with. */
  async resetInstructions(): Promise<void> {
    await this.#http.request("DELETE", "/instructions", { isRepeatable: true });
  }

  /** The manuals that were replaced in the last 30 days, newest first. */
  instructionsHistory(): Promise<KeptVersion[]> {
    return this.#http.allPages("/instructions/history", "versions");
  }

  async restoreInstructions(id: number): Promise<void> {
    await this.#http.request("POST", route`/instructions/history/${id}/restore`, { isRepeatable: true });
  }

  schedules(): Promise<ScheduleView[]> {
    return this.#list("schedules");
  }

  async unschedule(number: number): Promise<void> {
    await this.#http.request("DELETE", route`/schedules/${number}`);
  }

  /** Within 30 days of `unschedule`. */
  restoreSchedule(number: number): Promise<ScheduleView> {
    return this.#http.request("POST", route`/schedules/${number}/restore`);
  }

  settings(): Promise<Preferences> {
    return this.#http.request("GET", "/settings");
  }

  updateSettings(changes: Preferences): Promise<Preferences> {
    return this.#http.request("PATCH", "/settings", { body: changes, isRepeatable: true });
  }

  /** The key itself is returned this once. */
  createKey(name: string, scope?: KeyScope): Promise<{ id: string; key: string }> {
    return this.#http.request("POST", "/keys", { body: { name, scope } });
  }

  keys(): Promise<KeyView[]> {
    return this.#list("keys");
  }

  async revokeKey(id: string): Promise<void> {
    await this.#http.request("DELETE", route`/keys/${id}`);
  }

  /** JSON Lines, oldest first, in pieces as they arrive. */
  async *audit(): AsyncGenerator<Uint8Array> {
    const body = await this.#http.send("GET", "/audit", {}, (response) => response.body);
    if (body) yield* body;
  }

  verifyAudit(): Promise<AuditCheck> {
    return this.#http.request("GET", "/audit/verify");
  }

  /** Restores an export into an empty team. After a break, the same call goes on where it stopped. */
  import(source: ExportSource, options: ImportOptions = {}): Promise<ImportResult> {
    return sendImport(this.#http, source, options);
  }

  async #list<Name extends string, Item>(name: Name): Promise<Item[]> {
    return (await this.#http.request<Record<Name, Item[]>>("GET", `/${name}`))[name];
  }
}
