import { writeFile } from "node:fs/promises";
import type { Command } from "commander";
import { plural } from "../../core/text.ts";
import { formatPassages } from "../../workspace/passages/format.ts";
import { contextOf, listing, note, printContent, table } from "../context.ts";
import { EXIT } from "../exit-codes.ts";
import type { FolderOptions, UploadOptions } from "../sync/index.ts";
import { parseCount } from "../values.ts";
import { dateTime } from "../views.ts";
import { findVersion, registerFileHistory } from "./file-history.ts";

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function withUploadFlags(command: Command): Command {
  return command
    .option("--to <folder>", "the folder in Oski (default: the top)")
    .option(
      "--include <pattern>",
      "upload these even if they would be left out; as in .gitignore, and repeatable",
      collect,
    )
    .option("--dry-run", "say what would change, and change nothing");
}

function registerUploads(files: Command): void {
  const { connect, show } = contextOf(files);

  withUploadFlags(files.command("sync"))
    .description("upload what changed in a folder")
    .argument("<folder>")
    .option("--delete", "also delete what this folder put in Oski and no longer has")
    .option(
      "--keep-local <path>",
      "where the two differ in this file or folder of Oski's, take the local side",
      collect,
    )
    .option("--keep-oski <path>", "settle a conflict in this file or folder by keeping Oski's side", collect)
    .option("--source <name>", "a name by which Oski knows this folder, wherever it is")
    .action(async (folder: string, flags: FolderOptions) => {
      const { syncFolder, describeReport, drawProgress } = await import("../sync/index.ts");
      const report = await syncFolder(connect().files, folder, { ...flags, onProgress: drawProgress });
      show(report, describeReport(report));
      if (report.failed.length + report.conflicts.length > 0) process.exitCode = EXIT.failed;
    });

  withUploadFlags(files.command("put"))
    .description("upload files or folders, each under its last name")
    .argument("<paths...>")
    .option("--as <path>", "another name for the one file or folder")
    .action(async (paths: string[], flags: UploadOptions & { as?: string }) => {
      const { putFiles, describeReport, drawProgress } = await import("../sync/index.ts");
      const report = await putFiles(connect().files, paths, { ...flags, onProgress: drawProgress });
      show(report, describeReport(report));
      if (report.failed.length > 0 || report.uploaded.length === 0) process.exitCode = EXIT.failed;
    });
}

function registerStored(files: Command): void {
  const { connect, show } = contextOf(files);

  files
    .command("ls")
    .description("list files")
    .argument("[folder]", "only those in this folder", "")
    .action(async (folder: string) => {
      const { isWithin } = await import("../sync/index.ts");
      const found = (await connect().files.list()).filter(({ path }) => isWithin(path, folder));
      const rows = found.map(({ size, modifiedAt, path }) => [size, dateTime(modifiedAt), path]);
      show({ files: found }, listing(["BYTES", "MODIFIED", "PATH"], rows, "No files."));
    });

  files
    .command("get")
    .description("print a file, or save it")
    .argument("<path>")
    .option("-o, --output <file>", "save it here")
    .option("--id <id>", "this earlier version, from files history", parseCount)
    .action(async (path: string, { output, id }: { output?: string; id?: number }) => {
      const { files: client } = connect();
      const content = await (id === undefined
        ? client.get(path)
        : client.getVersion((await findVersion(client, path, id)).id));
      if (output === undefined) return printContent([content]);
      await writeFile(output, content);
      show({ path, size: content.length }, `Saved ${plural(content.length, "byte")} to ${output}`);
    });

  files
    .command("rm")
    .description("delete files")
    .argument("<paths...>")
    .option("-r, --recursive", "delete folders too")
    .action(async (paths: string[], { recursive = false }: { recursive?: boolean }) => {
      const { removeFiles } = await import("../sync/index.ts");
      const result = await removeFiles(connect().files, paths, recursive);
      const rows = [
        ...result.deleted.map((path) => ["deleted", path]),
        ...result.failed.map(({ path, reason }) => ["failed", `${path}: ${reason}`]),
      ];
      show(result, table(rows));
      if (result.failed.length > 0) process.exitCode = EXIT.failed;
    });

  files
    .command("reindex")
    .description("rebuild the search index from the bucket")
    .action(async () => {
      await connect().files.reindex();
      show({ ok: true }, "The index is being rebuilt. Until it is whole, a search says so.");
    });
}

export function register(program: Command): void {
  const { connect, show, isJson } = contextOf(program);
  program.commandsGroup("Files:");
  const files = program
    .command("files")
    .description("sync, upload, list, read, delete and restore the team's files");
  registerUploads(files);
  registerStored(files);
  registerFileHistory(files);

  program
    .command("find")
    .description("find the passages that best match plain words")
    .argument("<words...>", "a question, some words or a file's name")
    .option("--or <words>", "another wording; repeatable", collect)
    .option("--glob <glob>", "only these files, such as 'docs/**/*.md'")
    .option("--max-chars <count>", "the most text to return (default: 8000)", parseCount)
    .action(async (words: string[], flags: { or?: string[]; glob?: string; maxChars?: number }) => {
      const found = await connect().files.passages([words.join(" "), ...(flags.or ?? [])], flags);
      show(found, formatPassages(found.passages));
      const remark = [found.passages.length === 0 && "No matches.", found.note].filter(Boolean).join(" ");
      if (remark && !isJson()) note(remark);
    });

  program
    .command("search")
    .description("search the team's files for a pattern")
    .argument("<pattern>", "a regular expression; lower case matches any case")
    .option("-F, --fixed-strings", "take the pattern as plain text")
    .option("--glob <glob>", "only these files, such as 'docs/**/*.md'")
    .option("--max <count>", "the most lines to return", parseCount)
    .action(async (pattern: string, flags: { glob?: string; max?: number; fixedStrings?: boolean }) => {
      const query = flags.fixedStrings ? pattern.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") : pattern;
      const found = await connect().files.search(query, flags);
      const lines = found.results.map(
        ({ path, line, place, text }) => `${path}:${line}${place ? ` (${place})` : ""}:${text}`,
      );
      show(found, lines.join("\n"));
      const more = found.truncated && "There are more matches. Narrow the search, or raise --max.";
      const remark = [lines.length === 0 && "No matches.", found.note ?? more].filter(Boolean).join(" ");
      if (remark && !isJson()) note(remark);
    });
}
