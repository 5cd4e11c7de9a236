import { z } from "zod";
import { hookAnswer, hookEvent, hookQuery } from "../features/hook/schemas.ts";
import { createdKey, createKeyInput } from "../features/keys/schemas.ts";
import { importQuery, importReply } from "../features/team-data/schemas.ts";
import { versionInput } from "../workspace/history/schemas.ts";
import { changeQuery } from "../workspace/history/sync-schemas.ts";
import { pathInput, uploadView } from "../workspace/schemas.ts";

/** A schema for JSON, or a media type. */
export type Body = z.ZodType | string;

export interface Endpoint {
  method: string;
  path: string;
  id: string;
  summary: string;
  /** Those that the path names are in the path, and the rest in the query. */
  parameters?: Record<string, z.ZodType>;
  body?: Body;
  output: Body;
  status?: number;
}

const BYTES = "application/octet-stream";
const file = { path: "/files/:path", parameters: { path: z.string().describe("May hold slashes") } };
const change = { ...file, parameters: { ...file.parameters, ...changeQuery.shape } };
const team = z.string().optional().describe("Another team's id, for the operator alone");
const confirm = z.string().describe("The team's id");
const after = z.string().optional().describe("From the last line, if its type was `more`");
const manualSize = z.object({ bytes: z.number() });

/** The routes that are not rows of the route table. A test holds this list to the router's. */
// biome-ignore format: one line a route reads as a table
export const OTHER_ENDPOINTS: Endpoint[] = [
  { method: "PUT", ...change, id: "putFile", summary: "Upload a file", body: BYTES, output: uploadView },
  { method: "GET", ...file, id: "getFile", summary: "Download a file", output: BYTES },
  { method: "DELETE", ...change, id: "deleteFile", summary: "Delete a file", output: pathInput },
  { method: "GET", path: "/file-history/:id", id: "getFileVersion", summary: "Download an earlier version", parameters: versionInput.shape, output: BYTES },
  { method: "GET", path: "/instructions", id: "getInstructions", summary: "The team's manual", output: "text/plain" },
  { method: "PUT", path: "/instructions", id: "putInstructions", summary: "Replace the manual", body: "text/plain", output: manualSize },
  { method: "DELETE", path: "/instructions", id: "resetInstructions", summary: "Go back to the built-in manual", output: manualSize },
  { method: "GET", path: "/audit", id: "readAudit", summary: "The audit log, oldest first", output: "application/jsonl" },
  { method: "GET", path: "/export", id: "exportTeam", summary: "All of the team's data", parameters: { team, after }, output: "application/jsonl" },
  { method: "POST", path: "/import", id: "importTeam", summary: "Restore an export into an empty team", parameters: { team, ...importQuery.shape }, body: "application/jsonl", output: importReply },
  { method: "DELETE", path: "/team", id: "eraseTeam", summary: "Erase all of the team's data, for good", parameters: { team, confirm }, output: z.object({ team: z.string(), erased: z.boolean() }) },
  { method: "POST", path: "/teams/:team/keys", id: "createTeamKey", summary: "Make a key for an installed team, as the operator", parameters: { team: z.string() }, body: createKeyInput, output: createdKey },
  { method: "POST", path: "/hooks/claude-code", id: "answerHook", summary: "Gate a tool call of Claude Code's, or hear how it went", parameters: hookQuery.shape, body: hookEvent, output: hookAnswer },
];
