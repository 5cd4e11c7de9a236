import type { FC } from "hono/jsx";
import { Refusal } from "../../core/refusal.ts";
import { clip } from "../../core/text.ts";
import { ask } from "../../http/context.ts";
import { Form, Submit } from "../form.tsx";
import { Layout } from "../layout.tsx";
import { askForPage, definePage, linkTo, type PageData, textOf } from "../page.ts";
import { Card, Input, Item, List, More, Time } from "../parts.tsx";
import { reveal } from "../text.tsx";
import { folderOf, formatSize, linkToFile, linkToFolder, nameOf, Trail } from "./parts.tsx";
import { Results, SearchBox, search } from "./search.tsx";

export const UPLOAD_PATH = "/files";

function describeRoots(roots: string[]): string {
  if (roots.length === 0) return "Oski may read no file until OSKI_WORKSPACE_ROOTS names a folder.";
  return roots.includes("/")
    ? "What Oski can read and search."
    : `Oski can read and search those in ${roots.join(", ")}.`;
}

const Contents: FC<PageData<"folderPage">> = ({ viewer, folder, folders, files, next }) => (
  <Card>
    <div class="row spread">
      <Trail folder={folder} />
      {viewer.isAdmin && (
        <div class="row">
          {folder && <a href={linkTo("/access", { folder })}>Who may read it</a>}
          <a href={linkTo("/files/deleted", { folder })}>Deleted files</a>
        </div>
      )}
    </div>
    <List
      items={[
        ...folders.map((path) => (
          <Item title={reveal(`${nameOf(path)}/`)} href={linkToFolder(path)} parts={["Folder"]} />
        )),
        ...files.map(({ path, size, modifiedAt }) => (
          <Item
            title={reveal(nameOf(path))}
            href={linkToFile(path)}
            parts={[formatSize(size), <Time at={modifiedAt} />]}
          />
        )),
      ]}
      empty="No files to show"
    >
      {folder && "This folder is empty, or closed to you. "}An admin can upload a file, or a whole folder with{" "}
      <code>oski files sync</code>.
    </List>
    <More href={next !== null && linkTo("/files", { folder, after: next })} label="More files" />
  </Card>
);

const Upload: FC<{ folder: string }> = ({ folder }) => (
  <Form intent="upload" class="card" enctype="multipart/form-data">
    <div class="grid">
      <Input label="Folder (optional)" name="folder" value={folder} />
      <Input
        label="A file to upload"
        name="file"
        type="file"
        hint="It replaces a file of the same name, which is kept for 30 days."
        required
      />
    </div>
    <Submit label="Upload" />
  </Form>
);

export const folderPage = definePage(UPLOAD_PATH, {
  async show(c, { typed }) {
    const { q = "", pattern, folder = "", after } = c.req.query();
    const isPattern = pattern !== undefined;
    const [page, found] = await Promise.all([
      askForPage(c, "folderPage", { folder, after }),
      q.trim() && search(c, q, isPattern),
    ]);
    return (
      <Layout lead={describeRoots(page.roots)}>
        <SearchBox query={q} isPattern={isPattern} />
        {found ? <Results found={found} isPattern={isPattern} /> : <Contents {...page} />}
        {page.viewer.isAdmin && !found && <Upload folder={typed?.get("folder") ?? page.folder} />}
      </Layout>
    );
  },
  forms: {
    async upload(c, form, file) {
      if (!file) throw new Refusal("invalid_input", "Choose a file to upload.");
      const folders = textOf(form, "folder").trim().split("/").filter(Boolean);
      const { path, warning } = await ask(c, "putFile", {
        path: [...folders, file.name].join("/"),
        body: file.body,
      });
      const done = `You uploaded ${clip(path, 200)}. ${clip(warning ?? "", 400)}`.trim();
      return { done, next: linkToFolder(folderOf(path)) };
    },
  },
});
