import type { FC } from "hono/jsx";
import { Refusal } from "../core/refusal.ts";
import { clip } from "../core/text.ts";
import { ask } from "../http/context.ts";
import type { OutputOf } from "../team/protocol.ts";
import { Form, Submit } from "./form.tsx";
import { Layout } from "./layout.tsx";
import { askForPage, definePage, linkTo, textOf } from "./page.ts";
import { Card, Input, Item, List, More, Time } from "./parts.tsx";

export const UPLOAD_PATH = "/files";

function formatSize(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 ** 2 ? `${Math.round(bytes / 1024)} KB` : `${(bytes / 1024 ** 2).toFixed(1)} MB`;
}

function describeRoots(roots: string[]): string {
  if (roots.length === 0) return "Oski may read no file until OSKI_WORKSPACE_ROOTS names a folder.";
  return roots.includes("/")
    ? "What Oski can read and search."
    : `Oski can read and search those in ${roots.join(", ")}.`;
}

const Matches: FC<{ found: OutputOf<"search"> | Refusal }> = ({ found }) =>
  found instanceof Refusal ? (
    <p class="notice bad" role="alert">
      {found.message}
    </p>
  ) : (
    <Card title="Matches">
      <List
        items={found.results.map(({ path, line, text, place }) => (
          <Item title={<code>{text}</code>} parts={[path, place ?? `line ${line}`]} />
        ))}
        empty="No match"
      >
        Lower case matches any case.
      </List>
      {(found.note || found.truncated) && <small>{found.note ?? "There are more. Narrow the search."}</small>}
    </Card>
  );

export const filesPage = definePage("/files", {
  async show(c) {
    const { q: query, after } = c.req.query();
    const [{ viewer, files, next, truncated, roots }, found] = await Promise.all([
      askForPage(c, "filesPage", { after }),
      query &&
        ask(c, "search", { q: query }).catch((error) =>
          error instanceof Refusal ? error : Promise.reject(error),
        ),
    ]);
    return (
      <Layout lead={describeRoots(roots)}>
        <form class="card">
          <Input
            label="Search inside the files"
            name="q"
            type="search"
            value={query}
            placeholder="A word, or a regular expression"
          />
          <div class="row">
            <button type="submit">Search</button>
          </div>
        </form>
        {found && <Matches found={found} />}
        <Card title="All files">
          <List
            items={files.map(({ path, size, modifiedAt }) => (
              <Item title={path} parts={[formatSize(size), <Time at={modifiedAt} />]} />
            ))}
            empty="No files yet"
          >
            An admin can upload one here, or a whole folder with <code>oski files sync</code>.
          </List>
          {truncated && <small>There are more files than these. Search finds them all.</small>}
          <More href={next !== null && linkTo("/files", { after: next })} label="More files" />
        </Card>
        {viewer.isAdmin && (
          <Form intent="upload" class="card" enctype="multipart/form-data">
            <div class="grid">
              <Input label="Folder (optional)" name="folder" />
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
        )}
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
      return `You uploaded ${clip(path, 200)}. ${clip(warning ?? "", 400)}`.trim();
    },
  },
});
