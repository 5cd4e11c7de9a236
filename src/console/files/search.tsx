import type { FC } from "hono/jsx";
import { Refusal } from "../../core/refusal.ts";
import { ask } from "../../http/context.ts";
import type { Found } from "../data/files.ts";
import type { PageContext } from "../page.ts";
import { Byline, Card, Input, List } from "../parts.tsx";
import { reveal } from "../text.tsx";
import { linkToFile } from "./parts.tsx";

/** A refusal, as of a pattern that does not parse, is shown beside the box that still holds it. */
export function search(c: PageContext, q: string, isPattern: boolean): Promise<Found | Refusal> {
  return ask(c, "searchPage", { q, isPattern }).catch((error) =>
    error instanceof Refusal ? error : Promise.reject(error),
  );
}

export const SearchBox: FC<{ query: string; isPattern: boolean }> = ({ query, isPattern }) => (
  <form class="card" action="/files">
    <Input label="Search all files" name="q" type="search" value={query} placeholder="Words, or a question" />
    <div class="row">
      <button type="submit">Search</button>
      <label class="check">
        <input type="checkbox" name="pattern" checked={isPattern} />
        As a regular expression
      </label>
    </div>
  </form>
);

const Hit: FC<Found["passages"][number]> = ({
  path,
  heading,
  startLine: start,
  endLine: end,
  place,
  text,
}) => (
  <li>
    <div class="tight">
      {/* The view shows a web page as it is read, so a line of its source is not there to mark. */}
      <a href={linkToFile(path, place === "source" ? undefined : { start, end })}>{reveal(path)}</a>
      <Byline parts={[heading, place || (start === end ? `line ${start}` : `lines ${start} to ${end}`)]} />
      <p class="prose excerpt" dir="auto">
        {reveal(text)}
      </p>
    </div>
  </li>
);

export const Results: FC<{ found: Found | Refusal; isPattern: boolean }> = ({ found, isPattern }) =>
  found instanceof Refusal ? (
    <p class="notice bad" role="alert">
      {found.message}
    </p>
  ) : (
    <Card title={isPattern ? "Matching lines" : "Best passages"} aside={<a href="/files">All files</a>}>
      <List items={found.passages.map((hit) => <Hit {...hit} />)} empty="No match">
        {isPattern ? "Lower case matches any case." : "Try other words."}
      </List>
      {found.note && <small>{found.note}</small>}
    </Card>
  );
