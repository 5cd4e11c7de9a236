import pLimit from "p-limit";
import { z } from "zod";
import { actorId } from "../../core/actor.ts";
import { Refusal } from "../../core/refusal.ts";
import { audit } from "../../runtime/audit.ts";
import { perTeam } from "../../runtime/context.ts";
import { operation } from "../../runtime/operation.ts";
import { beginErasing } from "./erase.ts";
import { exportPage, positionSchema } from "./export.ts";
import { importInput, importLines } from "./import/import.ts";
import { DATA_VERSION, parseStart } from "./import/records.ts";

const inTurn = perTeam(() => pLimit(1));

/** A team that is suspended can still take its data and leave. */
export const teamDataOperations = {
  exportPage: operation(
    "admin",
    z.strictObject({ after: z.unknown().pipe(positionSchema).optional() }),
    async (team, actor, { after }) => {
      if (after) return exportPage(team, after);
      audit(team, "team.exported", { actor: actorId(actor) });
      const start = { type: "start", format: 1, version: DATA_VERSION, team: team.id, at: new Date() };
      return { lines: `${JSON.stringify(start)}\n`, next: positionSchema.parse({ store: "object" }) };
    },
    { keptWhile: ["suspended"] },
  ),

  eraseTeam: operation(
    "admin",
    z.strictObject({ confirm: z.unknown().optional() }),
    (team, actor, { confirm }) => {
      if (confirm !== team.id) {
        throw new Refusal(
          "invalid_input",
          `confirm: erasing cannot be undone. To erase all of this team's data, confirm with its id, which is ${team.id}.`,
        );
      }
      beginErasing(team, actorId(actor));
    },
    { keptWhile: ["suspended", "importing", "erasing"] },
  ),

  checkImport: operation(
    "admin",
    importInput.pick({ startLine: true }),
    (_team, _actor, { startLine }) => void parseStart(startLine),
    { keptWhile: ["importing"] },
  ),

  importLines: operation(
    "admin",
    importInput,
    (team, actor, input) => inTurn(team)(importLines, team, actor, input),
    { keptWhile: ["importing"] },
  ),
};
