import { Parser } from "htmlparser2";
import { damaged } from "./zip.ts";

const MAX_DEPTH = 200;

export type Attributes = Record<string, string | undefined>;

const withoutPrefix = (name: string): string => name.slice(name.indexOf(":") + 1);

/** An element that has just opened. Its handler says what becomes of the content, which is not kept. */
export class XmlElement {
  readonly name: string;
  readonly parent: XmlElement | undefined;
  /** Gets the text inside, at any depth, unless an inner element sets its own. */
  onText: ((text: string) => void) | undefined;
  onClose: (() => void) | undefined;
  isSkipped: boolean;
  readonly #attributes: Attributes;
  #hasShortNames = false;

  constructor(tag: string, attributes: Attributes, parent: XmlElement | undefined) {
    this.name = withoutPrefix(tag);
    this.parent = parent;
    this.onText = parent?.onText;
    this.isSkipped = parent?.isSkipped ?? false;
    this.#attributes = attributes;
  }

  /** Where there are both `id` and `r:id`, the one with a prefix counts. */
  get attributes(): Attributes {
    const all = this.#attributes;
    if (this.#hasShortNames) return all;
    for (const key in all) if (key.includes(":")) all[withoutPrefix(key)] = all[key];
    this.#hasShortNames = true;
    return all;
  }
}

export type Handler = (element: XmlElement) => void;

/** By element name. Elements and attributes come without their prefix, which each program chooses for itself. */
export type Handlers = Record<string, Handler>;

export function skip(element: XmlElement): void {
  element.isSkipped = true;
  element.onText = undefined;
}

/** One handler for several names, which are separated by spaces. */
export function each(names: string, handler: Handler): Handlers {
  return Object.fromEntries(names.split(" ").map((name) => [name, handler]));
}

/** Where several handle the same element, each is called in turn. Only one of them may set its `onClose`. */
export function combine(...all: Handlers[]): Handlers {
  const combined: Handlers = {};
  for (const [name, handler] of all.flatMap((handlers) => Object.entries(handlers))) {
    const before = combined[name];
    combined[name] = (element) => {
      before?.(element);
      handler(element);
    };
  }
  return combined;
}

/** For short values: hands over the element's text when it closes. */
export function withText(element: XmlElement, use: (text: string) => void): void {
  let text = "";
  element.onText = (more) => {
    text += more;
  };
  element.onClose = () => use(text);
}

export function isTrue(value: string | undefined): boolean {
  return value === "1" || value === "true" || value === "on";
}

/** A whole number within bounds, whatever the file says. */
export function integer(value: string | undefined, least: number, most = Number.MAX_SAFE_INTEGER): number {
  return Math.min(Math.max(Number.parseInt(value ?? "", 10) || 0, least), most);
}

export function xmlParser(handlers: Handlers, onTag: () => void): Parser {
  const byName = new Map(Object.entries(handlers));
  const open: XmlElement[] = [];
  return new Parser(
    {
      onopentag(tag, attributes) {
        const element = new XmlElement(tag, attributes, open.at(-1));
        if (open.push(element) > MAX_DEPTH) throw damaged("its XML is nested too deeply");
        onTag();
        if (!element.isSkipped) byName.get(element.name)?.(element);
      },
      ontext: (text) => open.at(-1)?.onText?.(text),
      onclosetag() {
        open.pop()?.onClose?.();
        onTag();
      },
    },
    { xmlMode: true },
  );
}
