import { listTools } from "../../agent/tool-list.ts";
import { OSKI } from "../../core/actor.ts";
import { Refusal } from "../../core/refusal.ts";
import { noInput } from "../../core/validate.ts";
import { categoryInput, floorInput, type TrustView } from "../../features/settings/schemas.ts";
import type { TeamContext } from "../../runtime/context.ts";
import { operation } from "../../runtime/operation.ts";
import { callerFilter } from "../operations.ts";
import type { Category } from "../tables.ts";
import { type CategoryKey, listCategories } from "./categories.ts";
import { grant, revoke, setFloor, setPaused, viewTrust } from "./changes.ts";

/** Every caller that has a category of this name. */
export function callersOf(team: TeamContext, category: string): string[] {
  const callers = listCategories(team).flatMap((known) =>
    known.category === category ? [known.caller] : [],
  );
  const isTool = listTools(team).some((tool) => tool.level !== null && tool.category === category);
  return [...new Set(isTool ? [OSKI, ...callers] : callers)];
}

/** A tool's own level counts whatever the floor is, also before its first action has raised that. */
export function trustViewer(team: TeamContext): (record: Category) => TrustView {
  let tools: ReturnType<typeof listTools> | undefined;
  return (record) => {
    if (record.caller !== OSKI) return viewTrust(team, record);
    tools ??= listTools(team);
    return viewTrust(
      team,
      record,
      tools.find(({ category }) => category === record.category)?.level ?? undefined,
    );
  };
}

const HOW_TO_NAME = "(`CATEGORY for NAME` in Slack, `--caller NAME` in the CLI)";

/** Trust belongs to one caller's category, so a name alone must not be able to mean two. */
function resolve(
  team: TeamContext,
  { category, caller }: { category: string; caller?: string },
): CategoryKey {
  if (caller) return { caller, category };
  const [only, ...others] = callersOf(team, category);
  if (!only) {
    const tool = listTools(team).find(({ name, level }) => level !== null && name === category);
    // A generated tool's name stands for its live version.
    if (tool) return { caller: OSKI, category: tool.category };
    throw new Refusal(
      "not_found",
      `No one has used the category "${category}". To set it in advance, name the key too ${HOW_TO_NAME}.`,
    );
  }
  if (others.length > 0) {
    throw new Refusal(
      "conflict",
      `"${category}" is used by ${[only, ...others].join(" and ")}. Say whose ${HOW_TO_NAME}.`,
    );
  }
  return { caller: only, category };
}

export const trustOperations = {
  listTrust: operation("agent", noInput, (team, actor) => ({
    trust: listCategories(team, callerFilter(actor).caller).map(trustViewer(team)),
  })),
  grant: operation("admin", categoryInput, (team, actor, input) =>
    trustViewer(team)(grant(team, actor, resolve(team, input))),
  ),
  revoke: operation("admin", categoryInput, (team, actor, input) =>
    trustViewer(team)(revoke(team, actor, resolve(team, input))),
  ),
  setFloor: operation("admin", floorInput, (team, actor, input) =>
    trustViewer(team)(setFloor(team, actor, resolve(team, input), input.level)),
  ),
  pause: operation("admin", noInput, (team, actor) => {
    setPaused(team, actor, true);
    return { paused: true };
  }),
  resume: operation("admin", noInput, (team, actor) => {
    setPaused(team, actor, false);
    return { paused: false };
  }),
};
