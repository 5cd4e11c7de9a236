import type { Command } from "commander";
import type { Files } from "../../client/files.ts";
import { workspacePath } from "../../client/routes.ts";
import type { KeptFile, KeptVersion } from "../../client/types.ts";
import { Refusal } from "../../core/refusal.ts";
import { contextOf, listing, table } from "../context.ts";
import { EXIT } from "../exit-codes.ts";
import type { Omission } from "../sync/scan.ts";
import { parseCount } from "../values.ts";
import { dateTime } from "../views.ts";

const HEADINGS = ["ID", "KEPT", "BEFORE", "BY", "BYTES"];

function rowOf({ id, keptAt, cause, by, size }: KeptVersion): (string | number)[] {
  return [id, dateTime(keptAt), cause, by, size];
}

/** A file's version with this id, or else its last. */
export async function findVersion(files: Files, path: string, id?: number): Promise<KeptFile> {
  const kept = await files.history(path);
  const own = kept.filter((version) => version.path === workspacePath(path));
  const found = id === undefined ? own[0] : own.find((version) => version.id === id);
  if (found) return found;
  if (own.length === 0 && kept.length > 0)
    throw new Refusal("invalid_input", `${path} is a folder. Name a file, or restore it with --deleted.`);
  const version = id === undefined ? "version" : `version ${id}`;
  throw new Refusal("not_found", `The history, which goes back 30 days, has no ${version} at ${path}`);
}

async function versionsToRestore(
  files: Files,
  path: string,
  { id, deleted }: { id?: number; deleted?: boolean },
): Promise<KeptFile[]> {
  if (path.trim() === "") throw new Refusal("invalid_input", "The path is empty. The top folder is /");
  if (!deleted) return [await findVersion(files, path, id)];
  if (id !== undefined) throw new Refusal("invalid_input", "Give --id or --deleted, not both.");
  const gone = await files.history(path, { deleted });
  if (gone.length > 0) return gone;
  throw new Refusal("not_found", `The history, which goes back 30 days, has no deleted file at ${path}`);
}

export function registerFileHistory(files: Command): void {
  const { connect, show } = contextOf(files);

  files
    .command("history")
    .description("list what was replaced or deleted in the last 30 days")
    .argument("[path]", "only this file or folder", "")
    .option("--deleted", "only files that are gone, each with its last version")
    .action(async (path: string, flags: { deleted?: boolean }) => {
      const versions = await connect().files.history(path, flags);
      const rows = versions.map((version) => [...rowOf(version), version.path]);
      show({ versions }, listing([...HEADINGS, "PATH"], rows, "No earlier versions."));
    });

  files
    .command("restore")
    .description("put back a file's last earlier version, and keep the one that it replaces")
    .argument("<path>")
    .option("--id <id>", "this version, from files history", parseCount)
    .option("--deleted", "every deleted file in this folder")
    .action(async (path: string, flags: { id?: number; deleted?: boolean }) => {
      const { forEachFile } = await import("../sync/transfer.ts");
      const client = connect().files;
      const restored: string[] = [];
      const failed: Omission[] = [];
      await forEachFile(await versionsToRestore(client, path, flags), failed, undefined, async ({ id }) => {
        restored.push((await client.restore(id)).path);
      });
      const rows = [
        ...restored.sort().map((one) => ["restored", one]),
        ...failed.map((one) => ["failed", `${one.path}: ${one.reason}`]),
      ];
      show({ restored, failed }, table(rows));
      if (failed.length > 0) process.exitCode = EXIT.failed;
    });
}

export function registerManualHistory(instructions: Command): void {
  const { connect, show } = contextOf(instructions);

  instructions
    .command("history")
    .description("list the manuals that were replaced in the last 30 days")
    .action(async () => {
      const versions = await connect().team.instructionsHistory();
      show({ versions }, listing(HEADINGS, versions.map(rowOf), "No earlier versions."));
    });

  instructions
    .command("restore")
    .description("put an earlier manual back")
    .argument("<id>", "from instructions history", parseCount)
    .action(async (id: number) => {
      await connect().team.restoreInstructions(id);
      show({ ok: true }, `Version ${id} is the manual again.`);
    });
}
