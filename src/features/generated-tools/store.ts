import { and, asc, eq, sql } from "drizzle-orm";
import { pendingCalls, withdrawCalls } from "../../agent/pending-calls.ts";
import { OSKI } from "../../core/actor.ts";
import { sha256 } from "../../core/hash.ts";
import { newId } from "../../core/ids.ts";
import { Refusal } from "../../core/refusal.ts";
import { audit } from "../../runtime/audit.ts";
import { bucketKey, perTeam, type TeamContext, transaction } from "../../runtime/context.ts";
import { tellAdminsOnce } from "../../runtime/outbox.ts";
import { generatedTools, type ToolVersion, toolVersions } from "./tables.ts";

/** A tool at the version that is live, or would be if it were enabled. */
export type GeneratedTool = Omit<ToolVersion, "actionId" | "approvedAt"> & { disabledWhy: string | null };

const { name, version, disabledWhy } = generatedTools;

const queries = perTeam((team) => {
  const current = () =>
    team.db
      .select({ name, version, disabledWhy, hash: toolVersions.hash, manifest: toolVersions.manifest })
      .from(generatedTools)
      .innerJoin(toolVersions, and(eq(toolVersions.name, name), eq(toolVersions.version, version)));
  return {
    all: current().orderBy(asc(name)).prepare(),
    byName: current()
      .where(eq(name, sql.placeholder("name")))
      .prepare(),
  };
});

export function listGenerated(team: TeamContext): GeneratedTool[] {
  return queries(team).all.all();
}

export function findGenerated(team: TeamContext, toolName: string): GeneratedTool | undefined {
  return queries(team).byName.get({ name: toolName });
}

/** The built-in tool whose action a review is, whoever wrote the code. */
export const REVIEW_TOOL = "generate_tool";

/** For a tool that has no approved version. */
export function refuseIfInReview(team: TeamContext, toolName: string): void {
  const review = pendingCalls(team, REVIEW_TOOL).find(({ preview }) => preview.target === toolName);
  if (review)
    throw new Refusal("not_found", `${toolName} waits for an admin's review, as action ${review.id}.`);
}

export function getGenerated(team: TeamContext, toolName: string): GeneratedTool {
  const tool = findGenerated(team, toolName);
  if (tool) return tool;
  refuseIfInReview(team, toolName);
  throw new Refusal("not_found", `There is no generated tool named ${toolName}.`);
}

export const CODEGEN_OFF =
  "Generated tools are off. Set OSKI_ENABLE_CODEGEN=true, then restart or deploy Oski.";

/** Null if it can be used. */
export function whyUnusable(team: TeamContext, tool: GeneratedTool): string | null {
  return team.settings.OSKI_ENABLE_CODEGEN ? tool.disabledWhy : CODEGEN_OFF;
}

export function versionsOf({ db }: TeamContext, toolName: string): ToolVersion[] {
  const isOfTool = eq(toolVersions.name, toolName);
  return db.select().from(toolVersions).where(isOfTool).orderBy(toolVersions.version).all();
}

export function sourceKey(
  team: TeamContext,
  shelf: "pending" | "approved",
  tool: Pick<GeneratedTool, "name" | "hash">,
): string {
  return bucketKey(team, `tools/${shelf}/${tool.name}/${tool.hash}.ts`);
}

/** Null unless R2 still holds exactly what was approved. */
export async function readApproved(team: TeamContext, tool: GeneratedTool): Promise<string | null> {
  const source = await (await team.env.FILES.get(sourceKey(team, "approved", tool)))?.text();
  return source !== undefined && sha256(source) === tool.hash ? source : null;
}

/** Makes an approved version the one that runs, or that would if the tool were enabled. */
export function makeLive(
  team: TeamContext,
  actor: string,
  tool: Pick<ToolVersion, "name" | "version" | "hash">,
  staysDisabledWhy: string | null = null,
): void {
  const isChange = findGenerated(team, tool.name)?.version !== tool.version;
  const set = { version: tool.version, disabledWhy: staysDisabledWhy, restarts: 0 };
  transaction(team, () => {
    team.db
      .insert(generatedTools)
      .values({ name: tool.name, ...set })
      .onConflictDoUpdate({ target: name, set })
      .run();
    audit(team, staysDisabledWhy ? "tool.switched" : "tool.live", {
      actor,
      facts: { tool: tool.name, version: tool.version, hash: tool.hash },
    });
    if (isChange) withdrawCalls(team, tool.name, `${tool.name} has changed to version ${tool.version}.`);
  });
}

type Versioned = Pick<GeneratedTool, "name" | "version">;

/** False if that version is not live. */
export function disable(team: TeamContext, actor: string, tool: Versioned, why: string): boolean {
  const isLive = and(eq(name, tool.name), eq(version, tool.version), sql`${disabledWhy} is null`);
  return transaction(team, () => {
    if (!team.db.update(generatedTools).set({ disabledWhy: why }).where(isLive).returning().get())
      return false;
    audit(team, "tool.disabled", { actor, facts: { tool: tool.name, version: tool.version, why } });
    withdrawCalls(team, tool.name, `${tool.name} was disabled. ${why}`);
    return true;
  });
}

/** Disables a tool that misbehaved, and tells the admins. */
export function quarantine(team: TeamContext, tool: Versioned, why: string): void {
  if (!disable(team, OSKI, tool, why)) return;
  tellAdminsOnce(team, newId("disabled"), {
    text: `I disabled the tool \`${tool.name}\` (version ${tool.version}). ${why} To use it again: \`oski tools enable ${tool.name}\`.`,
  });
}
