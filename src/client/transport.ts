import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../core/refusal.ts";
import { MINUTE_MS, SECOND_MS } from "../core/time.ts";
import { OskiError } from "./errors.ts";
import {
  type InputOf,
  type JsonRoute,
  type OutputOf,
  type PagedRoute,
  type RawRoute,
  toRequest,
} from "./routes.ts";

export interface Connection {
  /** Where Oski runs, such as https://oski.example.workers.dev. */
  url: string;
  /** An API key, or the admin token. */
  key: string;
  /** How often a request that is safe to repeat is sent again. The default is 3. */
  retries?: number;
}

export interface RequestOptions {
  query?: Record<string, string | string[] | number | undefined>;
  /** Sent as JSON. */
  body?: unknown;
  /** Sent as it is. */
  raw?: string | Uint8Array;
  /** Whether sending it twice does no more than sending it once. True by default for GET and PUT. */
  isRepeatable?: boolean;
  /** Outlasts an outage of some minutes, provided that this Oski has answered before. */
  isPatient?: boolean;
  signal?: AbortSignal;
}

export type CallOptions = Pick<RequestOptions, "isRepeatable" | "isPatient" | "signal">;

/** The input can be left out if it has no required field. */
type CallArguments<Input> =
  Record<never, never> extends Input
    ? [input?: Input, options?: CallOptions]
    : [input: Input, options?: CallOptions];

const PATIENT_RETRIES = 60;
const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 5 * SECOND_MS;

/** The base of an Oski's routes, without a closing slash. */
export function parseBaseUrl(text: string): string {
  const url = URL.parse(text.trim());
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new OskiError("invalid_input", "Oski's URL must start with https:// or http://, with no password.");
  }
  return url.origin + url.pathname.replace(/(\/api\/v1)?\/*$/, "");
}

/** Requests under /api/v1: the key, errors and retries. */
export class Transport {
  readonly url: string;
  readonly #key: string;
  readonly #retries: number;
  #hasAnswered = false;

  constructor({ url, key, retries = 3 }: Connection) {
    if (!url?.trim()) throw new OskiError("invalid_input", "Oski's URL is missing. Is OSKI_URL set?");
    this.url = parseBaseUrl(url);
    this.#key = key?.trim();
    this.#retries = retries;
    // Checked here because fetch would quote a bad header, and so the key, in its error.
    if (!this.#key || /[^ -~]/.test(this.#key)) {
      throw new OskiError("invalid_input", "The key is missing, or holds characters that no key has.");
    }
  }

  /** Any route that answers with JSON, such as `call("GET /tools/:name", { name })`. */
  async call<Route extends JsonRoute>(
    route: Route,
    ...[input, options]: CallArguments<InputOf<Route>>
  ): Promise<OutputOf<Route>> {
    const [method, path, request] = toRequest(route, input);
    return this.request(method, path, { ...options, ...request });
  }

  /** Any other route. `read` takes a successful response, and runs again if that breaks off and is retried. */
  async download<Route extends RawRoute, T>(
    route: Route,
    input: InputOf<Route>,
    read: (response: Response) => T | Promise<T>,
  ): Promise<T> {
    return this.#send(...toRequest(route, input), read);
  }

  /** A JSON route by its path. `T` is taken on trust, and an empty answer gives `undefined`. */
  request<T = unknown>(method: string, route: string, options: RequestOptions = {}): Promise<T> {
    return this.#send(method, route, options, async (response) => {
      const text = await response.text();
      try {
        return text === "" ? undefined : JSON.parse(text);
      } catch {
        throw this.#strangeAnswer(response);
      }
    });
  }

  /** Every page of a listing. */
  async pages<Route extends PagedRoute>(route: Route, input: InputOf<Route>): Promise<OutputOf<Route>[]> {
    const pages: OutputOf<Route>[] = [];
    let after: string | number | undefined;
    do {
      const page: OutputOf<Route> = await this.request(...toRequest(route, { ...input, after }));
      pages.push(page);
      after = page.next ?? undefined;
    } while (after !== undefined);
    return pages;
  }

  async #send<T>(
    method: string,
    route: string,
    options: RequestOptions,
    read: (response: Response) => T | Promise<T>,
  ): Promise<T> {
    const { signal, isRepeatable = method === "GET" || method === "PUT" } = options;
    const retries = options.isPatient && this.#hasAnswered ? PATIENT_RETRIES : this.#retries;
    const [url, init] = this.#describe(method, route, options);
    for (let attempt = 0; ; attempt++) {
      let response: Response | undefined;
      try {
        response = await fetch(url, init);
        if (!response.ok) throw await this.#errorOf(response);
        this.#hasAnswered = true;
        return await read(response);
      } catch (cause) {
        signal?.throwIfAborted();
        const error = cause instanceof OskiError ? cause : this.#unreachable(cause);
        const pauseMs = retryPauseMs(error, response, attempt, isRepeatable);
        if (pauseMs === null || attempt >= retries) throw error;
        await sleep(pauseMs, undefined, { signal });
      }
    }
  }

  #describe(method: string, route: string, options: RequestOptions): [URL, RequestInit] {
    const { query = {}, body, raw, signal } = options;
    const url = new URL(`${this.url}/api/v1${route}`);
    for (const [name, value] of Object.entries(query)) {
      for (const one of [value ?? []].flat()) url.searchParams.append(name, String(one));
    }
    const json = body ?? (method === "POST" && raw === undefined ? {} : undefined);
    const headers = {
      authorization: `Bearer ${this.#key}`,
      ...(json !== undefined && { "content-type": "application/json" }),
    };
    // A redirect is not followed, so the key and the body go to this URL alone.
    return [url, { method, headers, body: raw ?? JSON.stringify(json), redirect: "manual", signal }];
  }

  async #errorOf(response: Response): Promise<OskiError> {
    const text = await response.text();
    try {
      const { code, message } = JSON.parse(text).error;
      if (typeof code === "string") return new OskiError(code, message, { status: response.status });
    } catch {
      // Something else answered, such as a proxy.
    }
    return this.#strangeAnswer(response);
  }

  #strangeAnswer({ status, headers }: Response): OskiError {
    const redirect = headers.has("location") ? `, a redirect to ${headers.get("location")}` : "";
    const message = `${this.url} did not answer as Oski does (HTTP ${status}${redirect}). Check the URL.`;
    return new OskiError("bad_response", message, { status });
  }

  #unreachable(cause: unknown): OskiError {
    const reason = messageOf(cause instanceof Error ? (cause.cause ?? cause) : cause) || "no connection";
    return new OskiError("unreachable", `No answer from ${this.url}: ${reason}`, { cause });
  }
}

/** Null when the request must not, or need not, be sent again. */
function retryPauseMs(
  error: OskiError,
  response: Response | undefined,
  attempt: number,
  isRepeatable: boolean,
): number | null {
  if (error.status === 429) {
    // Nothing was done, so any request may go again. A limit that names no short wait is final.
    const askedMs = Number(response?.headers.get("retry-after") ?? Number.NaN) * SECOND_MS;
    return askedMs <= MINUTE_MS ? askedMs : null;
  }
  const mayPass =
    error.code === "unreachable" || ((error.status ?? 0) >= 500 && error.code !== "misconfigured");
  return isRepeatable && mayPass ? Math.min(FIRST_PAUSE_MS * 2 ** attempt, LONGEST_PAUSE_MS) : null;
}
