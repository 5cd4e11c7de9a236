import type { z } from "zod";
import type { KeyScope } from "../core/actor.ts";
import type { outcomeInput, submitInput } from "../gate/schemas.ts";
import type { keptFile, keptVersion } from "../workspace/history/schemas.ts";
import type { syncRecord } from "../workspace/history/sync-schemas.ts";
import type { fileEntry, searchView } from "../workspace/schemas.ts";

export type { TaskView } from "../agent/schemas.ts";
export type { KeyScope } from "../core/actor.ts";
export type { ActionState } from "../core/states.ts";
export type {
  AuditCheck,
  Preferences,
  RuleView,
  ScheduleView,
  StatusView,
  TrustView,
} from "../features/settings/schemas.ts";
export type { ImportReply, ImportResult } from "../features/team-data/schemas.ts";
export type { ActionView, OutcomeView, RecoveryPlan, RoutingView } from "../gate/schemas.ts";
export type { Level, Verdict } from "../gate/verdict.ts";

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
