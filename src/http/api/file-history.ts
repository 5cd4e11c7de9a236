import { z } from "zod";
import * as history from "../../workspace/history/schemas.ts";
import * as sync from "../../workspace/history/sync-schemas.ts";
import { uploadView } from "../../workspace/schemas.ts";
import { type Route, route } from "./route.ts";

// Not under /files, where any name is a file's.
// biome-ignore format: one line a route reads as a table
export const fileHistoryRoutes: Route[] = [
  route("GET /file-history", "fileHistory", "What was replaced or deleted, newest first", history.fileHistoryInput, history.fileHistory, { query: { path: "path", only: "only", after: "after" } }),
  route("POST /file-history/:id/restore", "restoreFile", "Put a version of a file back", history.versionInput, uploadView),
  route("GET /instructions/history", "instructionsHistory", "The team's earlier manuals, newest first", history.historyPageInput, history.manualHistory, { query: { after: "after" } }),
  route("POST /instructions/history/:id/restore", "restoreInstructions", "Put an earlier manual back", history.versionInput, z.object({ bytes: z.number() })),
  route("GET /sync-records", "listSyncRecords", "What each synced file held at its last sync", sync.syncRecordsInput, sync.syncRecordList, { query: { folder: "folder", after: "after" } }),
  route("POST /sync-records", "saveSyncRecords", "Record files as synced, without changing them", sync.saveSyncRecordsInput, z.object({ saved: z.number() })),
  route("POST /sync-records/earlier", "earlierUploads", "What this key uploaded before syncs were recorded", sync.earlierUploadsInput, sync.earlierUploads),
];
