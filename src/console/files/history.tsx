import type { FC } from "hono/jsx";
import type { FileChange } from "../../workspace/schemas.ts";
import { Press } from "../form.tsx";
import { Layout } from "../layout.tsx";
import { askForPage, cursorOf, definePage, linkTo, type PageData } from "../page.ts";
import { Card, Item, List, More, Time } from "../parts.tsx";
import { reveal } from "../text.tsx";
import { restoreFile } from "./changes.tsx";
import { folderOf, formatSize, linkToFile, nameOf, Trail } from "./parts.tsx";

const CAUSES: Record<FileChange["cause"], string> = {
  upload: "Before an upload",
  delete: "Before it was deleted",
  sync: "Before a sync",
  write: "Before Oski changed it",
  undo: "Before an undo",
  restore: "Before a restore",
};

const Versions: FC<PageData<"fileHistoryPage"> & { namesFiles?: boolean }> = (props) => (
  <List
    items={props.versions.map(({ id, path, cause, by, size, keptAt }) => (
      <Item
        title={props.namesFiles ? reveal(path) : CAUSES[cause]}
        parts={[
          <Time at={keptAt} />,
          by,
          formatSize(size),
          <a href={linkTo("/files/download", { path, version: id })}>Download</a>,
        ]}
      >
        <Press
          intent="restore"
          version={props.currentMd5 ?? "none"}
          values={{ id }}
          label="Restore"
          of={`version ${id} of ${path}`}
          class="small"
        />
      </Item>
    ))}
  >
    Nothing from the last 30 days.
  </List>
);

export const fileHistoryPage = definePage("/files/history", {
  async show(c) {
    const page = await askForPage(c, "fileHistoryPage", {
      path: c.req.query("path") ?? "",
      after: cursorOf(c),
    });
    const { path, next } = page;
    const lead = "Earlier versions are kept for 30 days. A restore keeps the version that it replaces, too.";
    return (
      <Layout title={`History of ${nameOf(path)}`} lead={lead}>
        <div class="row spread">
          <Trail folder={folderOf(path)} />
          {page.currentMd5 && <a href={linkToFile(path)}>The file as it is now</a>}
        </div>
        <Card>
          <Versions {...page} />
        </Card>
        <More href={!!next && linkTo("/files/history", { path, from: next })} label="Older versions" />
      </Layout>
    );
  },
  forms: { restore: restoreFile },
});

export const deletedFilesPage = definePage("/files/deleted", {
  async show(c) {
    const input = { path: c.req.query("folder") ?? "", only: "deleted", after: cursorOf(c) } as const;
    const page = await askForPage(c, "fileHistoryPage", input);
    const { path: folder, next } = page;
    return (
      <Layout title="Deleted files" lead="What is gone from this folder and those inside it, for 30 days.">
        <Trail folder={folder} />
        <Card>
          <Versions {...page} namesFiles />
        </Card>
        <More href={!!next && linkTo("/files/deleted", { folder, from: next })} label="Older deletions" />
      </Layout>
    );
  },
  forms: { restore: restoreFile },
});
