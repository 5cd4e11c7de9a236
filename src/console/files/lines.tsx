import type { FC } from "hono/jsx";
import type { Span, TextPage } from "../../workspace/view.ts";
import { linkTo } from "../page.ts";
import { Empty } from "../parts.tsx";
import { reveal } from "../text.tsx";
import { VIEW_PATH } from "./parts.tsx";

interface LinesProps {
  path: string;
  page: TextPage;
  cited?: Span;
}

const count = (number: number): string => number.toLocaleString("en-US");
const linkToLine = (path: string, line: number): string => linkTo(VIEW_PATH, { path, line });

const Paging: FC<LinesProps> = ({ path, page: { firstLine, lines, lineCount, places } }) => {
  const lastLine = firstLine + lines.length - 1;
  if (lines.length === lineCount) return null;
  const place = places.findLast(({ line }) => line <= firstLine);
  return (
    <div class="row">
      <small>
        Lines {count(firstLine)} to {count(lastLine)} of {count(lineCount)}
        {place && `, from ${place.name}`}
      </small>
      {firstLine > 1 && (
        <a href={linkToLine(path, firstLine - 1)} rel="prev">
          Earlier lines
        </a>
      )}
      {lastLine < lineCount && (
        <a href={linkToLine(path, lastLine + 1)} rel="next">
          Later lines
        </a>
      )}
    </div>
  );
};

const Places: FC<LinesProps> = ({ path, page }) => (
  <details>
    <summary>Go to a page or sheet</summary>
    <div class="row">
      {page.places.map(({ name, line }) => (
        <a href={`${linkToLine(path, line)}#L${line}`}>{reveal(name)}</a>
      ))}
    </div>
  </details>
);

/** A sign-in loses the address's `#L…`, so the passage also takes the focus, which brings it into view. */
export const Lines: FC<LinesProps & { takesFocus: boolean }> = ({ takesFocus, ...props }) => {
  const { page, cited } = props;
  if (page.lineCount === 0) return <Empty title="This file is empty" />;
  const headings = new Set(page.places.map(({ line }) => line));
  const rows = page.lines.map((text, index) => {
    const line = page.firstLine + index;
    const Tag = cited && line >= cited.start && line <= cited.end ? "mark" : "span";
    const focus = takesFocus && line === cited?.start ? { tabindex: -1, autofocus: true } : {};
    return (
      <Tag id={`L${line}`} data-line={line} class={headings.has(line) ? "place" : undefined} {...focus}>
        {reveal(text)}
      </Tag>
    );
  });
  return (
    <>
      {page.places.length > 1 && <Places {...props} />}
      <Paging {...props} />
      <pre class="lines">{rows}</pre>
      <Paging {...props} />
    </>
  );
};
