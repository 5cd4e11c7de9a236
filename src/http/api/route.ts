import type { Context, MiddlewareHandler } from "hono";
import type { z } from "zod";
import type { Content, Route, Signature, ValueOf } from "../../runtime/route.ts";
import type { App } from "../context.ts";

export interface Handler<Output extends Content = Content> {
  /** In place of the usual limit on the body's size. */
  limit?: MiddlewareHandler;
  /** Reads the request itself. It must perform an operation before it gives anything away. */
  serve(c: Context<App>): Promise<ValueOf<Output>>;
}

/** A route that the Worker serves with several operations, or for another team than the caller's. */
export function workerRoute<
  At extends Signature,
  Input extends z.ZodObject,
  Output extends Content,
  Body extends Content | undefined = undefined,
>(
  route: At,
  summary: string,
  declared: { input: Input; body?: Body; output: Output } & Handler<NoInfer<Output>>,
): Route<At, Input, Output, Body> & Handler<Output> {
  return { ...declared, route, summary };
}

type Layout = Record<"method" | "path", string> & Record<"ids" | "query" | "json", string[]>;

/** Splits a route's one input into what the path, the query and the JSON body each carry. */
export function layoutOf({ route, input, body }: Route): Layout {
  const [method = "", path = ""] = route.split(" ");
  const ids: string[] = path.match(/(?<=:)\w+/g) ?? [];
  const placed = body ? [...ids, "body"] : ids;
  const rest = Object.keys(input.shape).filter((field) => !placed.includes(field));
  const isInQuery = body || method === "GET" || method === "DELETE";
  return { method, path, ids, query: isInQuery ? rest : [], json: isInQuery ? [] : rest };
}
