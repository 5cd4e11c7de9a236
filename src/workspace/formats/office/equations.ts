import type { Writer } from "./writer.ts";
import type { Handler, Handlers } from "./xml.ts";

/** Office's equations on one line. Without these signs, a half would read as 12. */
export function equationHandlers(writer: Writer): Handlers {
  const around =
    (before: string, after: string): Handler =>
    (element) =>
      writer.capture(element, (text) => writer.write(text && before + text + after));
  let brackets = { begin: "(", end: ")" };
  return {
    num: around("(", ")/"),
    den: around("(", ")"),
    sup: around("^(", ")"),
    sub: around("_(", ")"),
    lim: around("_(", ")"),
    deg: around("root ", " of "),
    rad: around("√(", ")"),
    mr: around("", "; "),
    d(element) {
      const [outer, own] = [brackets, { begin: "(", end: ")" }];
      brackets = own;
      writer.capture(element, (text) => {
        writer.write(own.begin + text + own.end);
        brackets = outer;
      });
    },
    begChr({ attributes }) {
      brackets.begin = attributes.val ?? "";
    },
    endChr({ attributes }) {
      brackets.end = attributes.val ?? "";
    },
    naryPr: (element) => writer.capture(element, (sign) => writer.write(sign || "∫")),
    chr: ({ attributes, parent }) => parent?.name === "naryPr" && writer.write(attributes.val ?? ""),
    e: (element) => /^(mr|eqArr|func)$/.test(element.parent?.name ?? "") && around(" ", "")(element),
  };
}
