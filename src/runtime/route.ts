import type { ToolAnnotations } from "@modelcontextprotocol/server";
import type { z } from "zod";

/** A method, and a path under /api/v1. Each `:name` fills that field of the input, and `:path` may hold slashes. */
export type Signature = `${"GET" | "POST" | "PUT" | "PATCH" | "DELETE"} /${string}`;

/** A schema for JSON, or the media type of anything else. */
export type Content = z.ZodType | "application/octet-stream" | "application/jsonl" | "text/plain";

export type ValueOf<Output extends Content> = Output extends z.ZodType
  ? z.output<Output>
  : Output extends "text/plain"
    ? string
    : ReadableStream<Uint8Array>;

/** What the router, the OpenAPI document and the client's types are made from. */
export interface Route<
  At extends Signature = Signature,
  Input extends z.ZodObject = z.ZodObject,
  Output extends Content = Content,
  Body extends Content | undefined = Content | undefined,
> {
  route: At;
  summary: string;
  /** What the path does not fill is the query of a GET or a DELETE, and otherwise the JSON body. */
  input: Input;
  /** For a body that is one thing. It fills the input's field `body`, and the other fields move to the query. */
  body?: Body;
  output: Output;
  status?: 202;
}

export interface McpTool {
  name: string;
  title: string;
  description: string;
  annotations: ToolAnnotations;
  /** In place of the operation's. What it parses to is the operation's input. */
  input?: z.ZodType;
  /** Trims the operation's output, since each field costs the agent tokens. */
  output?: z.ZodObject;
}

export const READS: ToolAnnotations = { readOnlyHint: true, openWorldHint: false };
export const RECORDS: ToolAnnotations = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };
