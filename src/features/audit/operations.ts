import { z } from "zod";
import { noInput } from "../../core/validate.ts";
import { endpoint, operation } from "../../runtime/operation.ts";
import { openAuditLog, verifyAudit } from "./check.ts";
import { auditPageOperations } from "./page-data.ts";

const auditCheck = z.object({
  ok: z.boolean(),
  rows: z.number().describe("How many rows were found whole"),
  problem: z.string().nullable(),
});

export type AuditCheck = z.output<typeof auditCheck>;

export const auditOperations = {
  ...auditPageOperations,

  /** Brings D1 up to date, so that the Worker can stream the log from there. */
  openAudit: operation("admin", noInput, async (team) => {
    const { head, added } = await openAuditLog(team);
    return { team: team.id, lastSeq: head.seq, added };
  }),

  verifyAudit: endpoint("GET /audit/verify", "Check the audit log's hash chain", {
    access: "admin",
    output: auditCheck,
    run: verifyAudit,
  }),
};
