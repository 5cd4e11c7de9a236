import { z } from "zod";
import { OSKI } from "../../core/actor.ts";
import { Refusal } from "../../core/refusal.ts";
import { extensionOperations } from "../../features/generated-tools/operations.ts";
import { getGenerated } from "../../features/generated-tools/store.ts";
import { changeSettings } from "../../features/settings/change.ts";
import { preferences, preferencesChange, versionOfTrust } from "../../features/settings/schemas.ts";
import { getCategory } from "../../gate/trust/categories.ts";
import { pauseVersion, viewTrust } from "../../gate/trust/changes.ts";
import { trustOperations } from "../../gate/trust/operations.ts";
import type { TeamContext } from "../../runtime/context.ts";
import { type Operation, operation } from "../../runtime/operation.ts";

/** The operation, for a page: it is refused unless its subject is still at the version that the page showed. */
function asShown<Schema extends z.ZodType, Output>(
  { access, input, run }: Operation<Schema, Output>,
  subject: string,
  versionOf: (team: TeamContext, input: z.output<Schema>) => string,
): Operation<
  z.ZodType<{ version: string; input: z.output<Schema> }, { version: string; input: z.input<Schema> }>,
  Output
> {
  const schema = z.strictObject({
    version: z.string(),
    input: input as z.ZodType<z.output<Schema>, z.input<Schema>>,
  });
  return operation(access, schema, (team, actor, given) => {
    if (versionOf(team, given.input) === given.version) return run(team, actor, given.input);
    throw new Refusal(
      "conflict",
      `That ${subject} changed while you had this page open, so nothing was done. Here it is as it stands.`,
    );
  });
}

function toolVersion(team: TeamContext, { name }: { name: string }): string {
  return String(getGenerated(team, name).version);
}

function categoryVersion(
  team: TeamContext,
  { caller = OSKI, category }: { caller?: string; category: string },
): string {
  return versionOfTrust(viewTrust(team, getCategory(team, { caller, category })));
}

/** What only takes rights away (disable, revoke, pause) is never refused for being late. */
export const changeOperations = {
  enableShownTool: asShown(extensionOperations.enableTool, "tool", toolVersion),
  rollBackShownTool: asShown(extensionOperations.rollBackTool, "tool", toolVersion),
  grantShown: asShown(trustOperations.grant, "category", categoryVersion),
  resumeShown: asShown(trustOperations.resume, "pause", pauseVersion),
  setShownFloor: asShown(trustOperations.setFloor, "category", categoryVersion),

  changeShownSettings: operation(
    "admin",
    z.strictObject({ change: preferencesChange, shown: preferences }),
    (team, actor, { change, shown }) => changeSettings(team, actor, change, shown),
  ),
};
