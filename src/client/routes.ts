import { OskiError } from "./errors.ts";
import type { RequestOptions } from "./transport.ts";
import type { Routes } from "./types.ts";

export type InputOf<Route extends keyof Routes> = Routes[Route]["input"];
export type OutputOf<Route extends keyof Routes> = Routes[Route]["output"];

type RoutesGiving<Output> = {
  [Route in keyof Routes]: OutputOf<Route> extends Output ? Route : never;
}[keyof Routes];

export type RawRoute = RoutesGiving<string | ReadableStream>;
export type JsonRoute = Exclude<keyof Routes, RawRoute>;
export type PagedRoute = RoutesGiving<{ next: string | number | null }>;

function encodeSegment(segment: string): string {
  // A URL resolves these even when they are percent-encoded, which would reach another route.
  if (["", ".", ".."].includes(segment) || !segment.isWellFormed()) {
    throw new OskiError("invalid_input", `${JSON.stringify(segment)} cannot be an id or a part of a path.`);
  }
  return encodeURIComponent(segment);
}

/** A file's path as Oski spells it: composed accents, and no leading, doubled or "." segments. */
export function workspacePath(path: string): string {
  return path
    .normalize("NFC")
    .split("/")
    .filter((segment) => segment !== "" && segment !== ".")
    .join("/");
}

export function encodePath(path: string): string {
  const inside = workspacePath(path);
  if (inside === "") throw new OskiError("invalid_input", "Name a file or a folder below the top folder.");
  return inside.split("/").map(encodeSegment).join("/");
}

/** Spreads one input over the path, the query and the body, by the rule that the Worker reads it back with. */
export function toRequest(route: string, input: object = {}): [method: string, path: string, RequestOptions] {
  const [method = "", template = ""] = route.split(" ");
  const { raw, ...fields }: RequestOptions["query"] & Pick<RequestOptions, "raw"> = input as Record<
    string,
    never
  >;
  const path = template.replace(/:(\w+)/g, (_match, name: string) => {
    const text = String(fields[name] ?? "");
    delete fields[name];
    return name === "path" ? encodePath(text) : encodeSegment(text);
  });
  const isInQuery = raw !== undefined || method === "GET" || method === "DELETE";
  return [method, path, isInQuery ? { query: fields, raw } : { body: fields }];
}
