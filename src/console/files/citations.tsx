import type { Child } from "hono/jsx";
import { VIEW_PATH } from "./parts.tsx";

const MARKDOWN_LINK = /(\[(?:\\.|[^[\]\\\n]){1,1000}\]\([^\s()]{1,4000}\))/;

/** An answer with its citations as links. The model wrote it, so a link to anywhere else stays text. */
export function withCitations(answer: string, origins: (string | undefined)[]): Child[] {
  return answer.split(MARKDOWN_LINK).map((part, index) => {
    if (index % 2 === 0) return part;
    const middle = part.lastIndexOf("](");
    const url = URL.parse(part.slice(middle + 2, -1));
    const isOwn = origins.some((origin) => origin && new URL(origin).origin === url?.origin);
    if (!isOwn || url?.pathname !== VIEW_PATH) return part;
    return <a href={VIEW_PATH + url.search + url.hash}>{part.slice(1, middle).replace(/\\(\W|_)/g, "$1")}</a>;
  });
}
