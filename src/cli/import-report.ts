import { plural } from "../core/text.ts";
import type { ImportResult } from "../features/team-data/schemas.ts";

export function describeImport(result: ImportResult): string {
  const section = (heading: string, items: unknown[]): string[] =>
    items.length > 0 ? [[heading, ...items.map((item) => `  ${item}`)].join("\n")] : [];
  return [
    `Imported ${plural(result.rows, "row")} and ${plural(result.files, "file")} into team ${result.team}.`,
    ...section(
      "No export holds these:",
      result.secrets.map(({ kind, name, fix }) => `The ${kind} ${name}: ${fix}`),
    ),
    ...section(
      "These actions may have run since the export. Check each, and say in the console how it ended:",
      result.unknownActions,
    ),
    ...section(
      "These actions are cancelled, since the export had masked a part of them or of their task:",
      result.cancelledActions,
    ),
    ...section(
      "These tasks may have run since the export, so they are cancelled. Ask again if need be:",
      result.cancelledTasks,
    ),
    ...section("These one-off schedules are paused, since their time has passed:", result.pausedSchedules),
    ...(result.droppedJobs > 0
      ? [`Left out, since they may have been handled: ${plural(result.droppedJobs, "queued message")}.`]
      : []),
    ...(result.auditProblem ? [`The audit log is not whole. ${result.auditProblem}`] : []),
  ].join("\n\n");
}
