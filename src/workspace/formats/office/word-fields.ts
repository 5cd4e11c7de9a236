import { link, mark, tickBox } from "./marks.ts";
import { isOn } from "./word-styles.ts";
import type { Writer } from "./writer.ts";
import { each, type Handlers, integer } from "./xml.ts";

const MAX_CODE_CHARACTERS = 8000;
const MAX_OPEN_FIELDS = 100;

interface Field {
  code: string;
  /** Past its code, in the text that the reader sees. */
  isShown: boolean;
  hasText?: boolean;
  /** The state of a tick box, or the index of a list's choice. */
  value: number;
  choices: string[];
}

function addressIn(code = ""): string | undefined {
  const [, quoted, bare] = /^\s*HYPERLINK\s+(?:"([^"]+)"|([^\s\\"]\S*))/i.exec(code) ?? [];
  const anchor = /\\l\s+"([^"]+)"/.exec(code)?.[1];
  const address = quoted ?? bare;
  return address && (anchor ? `${address}#${anchor}` : address);
}

/** Links, tick boxes and form values. A field lies between marks, which may be in different paragraphs. */
export function fieldHandlers(writer: Writer): { handlers: Handlers; noteText(): void } {
  const fields: Field[] = [];
  let control = { isEmpty: false };
  const change = (values: Partial<Field>): unknown => Object.assign(fields.at(-1) ?? {}, values);
  const end = ({ code, isShown, hasText, value, choices }: Field): void => {
    if (/^\s*FORMCHECKBOX/.test(code)) writer.write(tickBox(value > 0));
    if (/^\s*FORMDROPDOWN/.test(code) && !hasText) writer.write(choices[value] ?? "");
    if (isShown && addressIn(code)) writer.write(`](${addressIn(code)})`);
  };
  const handlers: Handlers = {
    fldChar({ attributes: { fldCharType } }) {
      const field = fields.at(-1);
      if (fldCharType === "begin" && fields.length < MAX_OPEN_FIELDS) {
        fields.push({ code: "", isShown: false, value: 0, choices: [] });
      } else if (field && fldCharType === "separate") {
        field.isShown = true;
        if (addressIn(field.code)) writer.write("[");
      } else if (field && fldCharType === "end") {
        fields.pop();
        end(field);
      }
    },
    instrText(element) {
      element.onText = (text) => change({ code: (fields.at(-1)?.code + text).slice(0, MAX_CODE_CHARACTERS) });
    },
    ...each("default checked result", ({ attributes, parent }) => {
      if (parent?.name === "checkBox") change({ value: Number(isOn(attributes)) });
      if (parent?.name === "ddList") change({ value: integer(attributes.val, 0) });
    }),
    listEntry: ({ attributes }) => fields.at(-1)?.choices.push(writer.file.keep(attributes.val)),
    fldSimple: (element) =>
      writer.capture(element, (text) => writer.write(link(text, addressIn(element.attributes.instr)))),
    sdt() {
      control = { isEmpty: false };
    },
    showingPlcHdr({ attributes }) {
      control.isEmpty = isOn(attributes);
    },
    sdtContent(element) {
      if (!control.isEmpty) return;
      writer.capture(element, (text) =>
        writer.write(text.trim() && mark("not filled in", text) + (text.endsWith("\n") ? "\n" : "")),
      );
    },
  };
  return { handlers, noteText: () => change({ hasText: true }) };
}
