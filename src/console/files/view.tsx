import type { FC } from "hono/jsx";
import { Refusal } from "../../core/refusal.ts";
import { SECOND_MS } from "../../core/time.ts";
import type { OutputOf } from "../../team/protocol.ts";
import type { Span } from "../../workspace/view.ts";
import { Press } from "../form.tsx";
import { Layout } from "../layout.tsx";
import { askForPage, definePage, linkTo } from "../page.ts";
import { Card, Empty, Time } from "../parts.tsx";
import { Deleted, deleteFile, restoreFile } from "./changes.tsx";
import { Lines } from "./lines.tsx";
import { folderOf, formatSize, nameOf, Trail, VIEW_PATH } from "./parts.tsx";

type Found = NonNullable<OutputOf<"filePage">["found"]>;

/** `12-20` or `12`. A link that is damaged here still opens its file. */
function parseSpan(text = ""): Span | undefined {
  const [, start, end = start] = /^([1-9]\d{0,8})(?:-(\d{1,9}))?$/.exec(text) ?? [];
  return start ? { start: Number(start), end: Math.max(Number(start), Number(end)) } : undefined;
}

/** Why the marked lines may not be the ones that were cited. `at` is when that was, in seconds. */
function doubtAbout({ file, content }: Found, cited: Span | undefined, at: number): string | undefined {
  if (Math.floor(file.modifiedAt / SECOND_MS) > at)
    return "This file has changed since it was cited, so the passage may have moved or gone.";
  if (cited && content.kind === "text" && cited.start > content.lineCount)
    return `This file has no line ${cited.start}. It may have changed since the link was made.`;
}

const Content: FC<Found & { cited?: Span; takesFocus: boolean }> = ({ file: { path }, content, ...rest }) => {
  switch (content.kind) {
    case "text":
      return <Lines path={path} page={content} {...rest} />;
    case "image":
      return <img src={linkTo("/files/image", { path })} alt={nameOf(path)} />;
    case "description":
      return <Empty title="No text to show">{content.text}</Empty>;
  }
};

const AdminActions: FC<{ path: string; md5?: string }> = ({ path, md5 }) => (
  <div class="row">
    {md5 && (
      <a class="button small" href={linkTo("/files/download", { path })}>
        Download
      </a>
    )}
    <a class="button small" href={linkTo("/files/history", { path })}>
      History
    </a>
    {md5 && <Press intent="delete" version={md5} values={{ path }} label="Delete" class="small danger" />}
  </div>
);

export const filePage = definePage(VIEW_PATH, {
  async show(c, { removed, problem }) {
    const query = c.req.query();
    if (query.team && query.team !== c.var.caller.teamId) {
      const advice = "Say “login” to Oski in that workspace, sign in, and open the link again.";
      throw new Refusal(
        "forbidden",
        `This link is from another workspace than you are signed in to. ${advice}`,
      );
    }
    const cited = parseSpan(query.lines);
    const span = cited ?? parseSpan(query.line) ?? { start: 1, end: 1 };
    const { viewer, path, found } = await askForPage(c, "filePage", { path: query.path ?? "", ...span });
    const doubt = found && doubtAbout(found, cited, Number(query.at || undefined));
    const byline = found ? [formatSize(found.file.size), <Time at={found.file.modifiedAt} />] : undefined;
    return (
      <Layout title={nameOf(path)} byline={byline}>
        {removed && <Deleted {...removed} />}
        <div class="row spread">
          <Trail folder={folderOf(path)} />
          {viewer.isAdmin && <AdminActions path={path} md5={found?.file.md5} />}
        </div>
        {doubt && (
          <p class="notice warn pinned" role="status">
            {doubt}
          </p>
        )}
        <Card>
          {found ? (
            <Content {...found} cited={cited} takesFocus={!problem} />
          ) : (
            <Empty title="This file is not here">
              It has been moved or deleted, or its folder is closed to you. An admin can restore a deleted
              file for 30 days. <a href={linkTo("/files", { q: nameOf(path) })}>Search for its name</a>
            </Empty>
          )}
        </Card>
      </Layout>
    );
  },
  forms: { delete: deleteFile, restore: restoreFile },
});
