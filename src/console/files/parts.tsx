import type { FC } from "hono/jsx";
import type { Span } from "../../workspace/view.ts";
import { linkTo } from "../page.ts";
import { reveal } from "../text.tsx";

export const VIEW_PATH = "/files/view";

export function formatSize(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 ** 2 ? `${Math.round(bytes / 1024)} KB` : `${(bytes / 1024 ** 2).toFixed(1)} MB`;
}

export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
export const folderOf = (path: string): string => path.split("/").slice(0, -1).join("/");
export const linkToFolder = (folder: string): string => linkTo("/files", { folder });

export function linkToFile(path: string, span?: Span): string {
  if (!span) return linkTo(VIEW_PATH, { path });
  return `${linkTo(VIEW_PATH, { path, lines: `${span.start}-${span.end}` })}#L${span.start}`;
}

/** The way from the top to a folder, each step a link. */
export const Trail: FC<{ folder: string }> = ({ folder }) => {
  const names = folder.split("/").filter(Boolean);
  return (
    <nav class="trail" aria-label="Folders">
      <a href="/files">All files</a>
      {names.map((name, index) => (
        <a href={linkToFolder(names.slice(0, index + 1).join("/"))}>
          <bdi>{reveal(name)}</bdi>
        </a>
      ))}
    </nav>
  );
};
