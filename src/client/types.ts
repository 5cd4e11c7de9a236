import type { z } from "zod";
import type { KeyScope } from "../core/actor.ts";
import type { outcomeInput, submitInput } from "../core/api/actions.ts";
import type { keptFile, keptVersion } from "../core/api/file-history.ts";
import type { fileEntry, searchView } from "../core/api/files.ts";
import type { syncRecord } from "../core/api/sync.ts";

export type { KeyScope } from "../core/actor.ts";
export type { ActionView, OutcomeView, RecoveryPlan, RoutingView } from "../core/api/actions.ts";
export type { ImportResult } from "../core/api/import.ts";
export type { TaskView } from "../core/api/tasks.ts";
export type {
  AuditCheck,
  Preferences,
  RuleView,
  ScheduleView,
  StatusView,
  TrustView,
} from "../core/api/team.ts";
export type { Level, Verdict } from "../core/gate.ts";
export type { ActionState } from "../core/states.ts";

/** `agentId` defaults to the client's. */
export type Submission = Omit<z.input<typeof submitInput>, "agentId"> & { agentId?: string };
export type Outcome = Omit<z.input<typeof outcomeInput>, "actionId">;

export interface WaitOptions {
  /** After this long, things are returned as they stand. Without it, the wait has no end. */
  timeoutSeconds?: number;
  signal?: AbortSignal;
}

export type FileEntry = z.output<typeof fileEntry>;
export type KeptVersion = z.output<typeof keptVersion>;
export type KeptFile = z.output<typeof keptFile>;
export type SyncRecord = z.output<typeof syncRecord>;
export type SearchResult = z.output<typeof searchView>;

export interface KeyView {
  id: string;
  name: string;
  scope: KeyScope;
  createdAt: string;
  revokedAt: string | null;
}
