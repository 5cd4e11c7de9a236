import { isPart, type Part, partsOf } from "./blocks.ts";

/** A message or a view. */
export interface Shown {
  text?: string;
  /** What was sent as `markdown_text`, or streamed. */
  markdown?: string;
  blocks?: Part[];
  attachments?: Part[];
  linksNames?: boolean;
}

const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };

function textsIn(value: unknown): string[] {
  return [...partsOf(value)].flatMap(({ text }) => (typeof text === "string" ? [text] : []));
}

/** What a person reads, with markup as it was sent and entities decoded. Beside blocks, `text` is not shown. */
export function visibleText({ text, markdown, blocks = [], attachments }: Shown): string {
  const body = markdown ?? (blocks.length > 0 ? "" : text);
  return [body, ...textsIn(blocks), ...textsIn(attachments)]
    .filter(Boolean)
    .join("\n")
    .replace(/&(amp|lt|gt);/g, (entity) => ENTITIES[entity] ?? entity);
}

/** `channel`, `here`, `everyone`, and user and group ids. Where Slack's docs are silent, it assumes a ping. */
export function pingsOf({ text = "", markdown = "", blocks, attachments, linksNames }: Shown): string[] {
  const pinged = new Set<string>();
  const scan = (source: string, parsesNames = false): void => {
    const markup = /<(?:@|!subteam\^|!(?=channel|here|everyone))(\w+)(?:\|[^>]*)?>/g;
    const bare = parsesNames ? source.matchAll(/(?<![\w<])@(channel|here|everyone)\b/g) : [];
    for (const [, name = ""] of [...source.matchAll(markup), ...bare]) pinged.add(name);
  };
  scan(text, linksNames);
  scan(markdown);
  for (const part of partsOf([blocks, attachments])) {
    if (part.type === "broadcast") pinged.add(String(part.range));
    else if (part.type === "user") pinged.add(String(part.user_id));
    else if (part.type === "usergroup") pinged.add(String(part.usergroup_id));
    else if (part.type === "mrkdwn") scan(String(part.text), !part.verbatim);
    else if (part.type === "markdown" || (!part.type && part.text)) scan(String(part.text));
  }
  return [...pinged];
}

/** The people who are sure to be notified. Beside blocks, Slack may read only `text` for that. */
export function notifiedBy({ text, markdown }: Shown): string[] {
  return pingsOf({ text, markdown });
}

export interface Button {
  label: string;
  url?: string;
  blockId: string;
  element: Part;
}

export function blockIdOf(block: Part, index: number): string {
  return String(block.block_id ?? `block${index}`);
}

export function buttonsOf({ blocks = [] }: Shown): Button[] {
  return blocks.flatMap((block, index) =>
    [...partsOf(block)]
      .filter(({ type }) => type === "button")
      .map((element) => ({
        label: isPart(element.text) ? String(element.text.text) : "",
        url: typeof element.url === "string" ? element.url : undefined,
        blockId: blockIdOf(block, index),
        element,
      })),
  );
}
