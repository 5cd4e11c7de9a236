import { plural } from "../../core/text.ts";
import { table } from "../output.ts";
import { DELETED_IN_OSKI } from "./compare.ts";
import type { Report } from "./transfer.ts";

const BAR_WIDTH = 30;
/** Past this, a real run gives the count alone. A dry run and `--json` name every file. */
const NAMED_UPLOADS = 20;

/** Draws on a terminal only, at each whole percent, and clears itself at the end. */
export function drawProgress(done: number, total: number): void {
  const { stderr } = process;
  if (!stderr.isTTY || Math.floor((done * 100) / total) === Math.floor(((done - 1) * 100) / total)) return;
  stderr.clearLine(0);
  const bar = "█".repeat(Math.round((done / total) * BAR_WIDTH)).padEnd(BAR_WIDTH, "░");
  if (done < total) stderr.write(`${bar} ${done}/${total}`);
  stderr.cursorTo(0);
}

export function describeReport(report: Report): string {
  const { dryRun, uploaded, unchanged, deleted, extra, changedInOski, conflicts, leftOut, failed, warnings } =
    report;
  const [uploadVerb, deleteVerb] = dryRun ? ["would upload", "would delete"] : ["uploaded", "deleted"];
  const named = dryRun || uploaded.length <= NAMED_UPLOADS ? uploaded : [];
  const lines = table([
    ...named.map((path) => [uploadVerb, path]),
    ...deleted.map((path) => [deleteVerb, path]),
    ...changedInOski.map(({ path, reason }) => ["not sent", `${path} (${reason})`]),
    ...conflicts.map(({ path, reason }) => ["conflict", `${path} (${reason})`]),
    ...leftOut.map(({ path, reason }) => ["left out", `${path} (${reason})`]),
    ...warnings.map(({ path, reason }) => ["warning", `${path}: ${reason}`]),
    ...failed.map(({ path, reason }) => ["failed", `${path}: ${reason}`]),
  ]);
  const counts: [number, string][] = [
    [unchanged, "unchanged"],
    [deleted.length, dryRun ? "to delete" : "deleted"],
    [changedInOski.length, "changed in Oski"],
    [conflicts.length, "in conflict"],
    [leftOut.length, "left out"],
    [warnings.length, "with a warning"],
    [failed.length, "failed"],
  ];
  const summary = [
    `${plural(uploaded.length, "file")} ${dryRun ? "to upload" : "uploaded"}`,
    ...counts
      .filter(([count]) => count > 0)
      .map(([count, what]) => `${count.toLocaleString("en-US")} ${what}`),
  ];
  const differing = [...changedInOski, ...conflicts];
  const isDeletedInOski = ({ reason }: { reason: string }): boolean => reason.endsWith(DELETED_IN_OSKI);
  const advice = [
    leftOut.some(({ reason }) => reason === "likely secret") && "To send a file anyway, add --include NAME.",
    extra.length > 0 &&
      `Kept ${plural(extra.length, "file")} that only Oski has. A sync deletes only what this folder put there.`,
    differing.some((file) => !isDeletedInOski(file)) &&
      "To bring Oski's version here, use oski files get PATH -o FILE. To send yours instead, sync with --keep-local PATH.",
    differing.some(isDeletedInOski) &&
      "If a file that was deleted in Oski should stay gone, delete it here too. To send it again, sync with --keep-local PATH.",
    conflicts.length > 0 &&
      "To end a conflict and leave both sides as they are, sync once with --keep-oski PATH.",
  ];
  return [lines, `${summary.join(", ")}.`, ...advice].filter(Boolean).join("\n");
}
