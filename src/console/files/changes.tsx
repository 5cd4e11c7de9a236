// Delete and restore. Each form's version is the MD5 that its page showed, or `none` for no file.
import type { FC } from "hono/jsx";
import { clip } from "../../core/text.ts";
import { ask } from "../../http/context.ts";
import { Press } from "../form.tsx";
import type { Notice } from "../notice.ts";
import { numberOf, type PageContext, textOf } from "../page.ts";
import { linkToFile } from "./parts.tsx";

export async function deleteFile(c: PageContext, form: URLSearchParams): Promise<Notice & { next: string }> {
  const [path, expect] = [textOf(form, "path"), textOf(form, "version")];
  await ask(c, "deleteFile", { path, expect });
  const { versions } = await ask(c, "fileHistory", { path });
  const kept = versions.find((version) => version.path === path && version.md5 === expect);
  const done = `You deleted ${clip(path, 200)}.`;
  return { ...(kept ? { removed: { number: kept.id, done } } : { done }), next: linkToFile(path) };
}

export async function restoreFile(c: PageContext, form: URLSearchParams): Promise<Notice & { next: string }> {
  const { path, warning } = await ask(c, "restoreFile", {
    id: numberOf(form, "id"),
    expect: textOf(form, "version"),
  });
  return {
    done: `You restored ${clip(path, 200)}. ${clip(warning ?? "", 400)}`.trim(),
    next: linkToFile(path),
  };
}

export const Deleted: FC<NonNullable<Notice["removed"]>> = ({ number, done }) => (
  <div class="notice good row spread" role="status">
    <p>{done}</p>
    <Press intent="restore" version="none" values={{ id: number }} label="Undo" class="small" />
  </div>
);
