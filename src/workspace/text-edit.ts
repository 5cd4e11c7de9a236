import { Refusal } from "../core/refusal.ts";
import { blankSecrets, MASK, maskSecrets } from "../core/secrets.ts";
import { cleanText } from "./blocks.ts";
import { AFTER_LINE_END, LINE_END } from "./rewrite.ts";

/** Replacements, made in order, and then text for the file's end. */
export interface TextEdit {
  edits?: { old: string; new: string }[];
  append?: string;
}

const lineAt = (text: string, index: number): number => text.slice(0, index).split("\n").length;

/** Without what a copy most often gets wrong. */
const loosely = (line: string): string => line.toLowerCase().replace(/[\s'"‘’“”]+/g, "");

function adviceForMiss(text: string, old: string): string {
  if (old.includes(MASK))
    return `${MASK} stands for a credential, which only a person can change. Pick text beside it.`;
  const start = old.split("\n").map(loosely).find(Boolean);
  const line = start ? text.split("\n").findIndex((other) => loosely(other).includes(start)) + 1 : 0;
  return line > 0
    ? `Line ${line} is like its start. Call read_file with start_line ${line}, and copy the text exactly, spaces included.`
    : "Find the place with search_code or read_file, and copy the text exactly.";
}

function findOnce(text: string, old: string, name: string): number {
  const at = text.indexOf(old);
  if (at === -1)
    throw new Refusal(
      "conflict",
      `Nothing was changed: ${name} is not in the file. ${adviceForMiss(text, old)}`,
    );
  const again = text.indexOf(old, at + 1);
  if (again === -1) return at;
  throw new Refusal(
    "conflict",
    `Nothing was changed: ${name} is in the file more than once, first at line ${lineAt(text, at)} and then at line ${lineAt(text, again)}. Add the text around it, so that it occurs once.`,
  );
}

/** Matches the text as it is read. Every line outside the match stays as it was saved. */
function replaceOnce(saved: string, old: string, replacement: string, name: string, lineEnd: string): string {
  const text = cleanText(saved);
  const at = findOnce(text, old, name);
  const end = at + old.length;
  const lines = saved.split(AFTER_LINE_END);
  const [first, last] = [lineAt(text, at), lineAt(text, end)];
  const before = text.slice(0, at).split("\n").at(-1);
  const [after] = text.slice(end).split("\n", 1);
  return [
    ...lines.slice(0, first - 1),
    `${before}${replacement.replaceAll("\n", LINE_END.exec(lines[first - 1] ?? "")?.[0] ?? lineEnd)}${after}`,
    LINE_END.exec(lines[last - 1] ?? "")?.[0],
    ...lines.slice(last),
  ].join("");
}

/** Refuses, with what to try, unless each `old` occurs exactly once. A new line ends as the one that it replaces did. */
export function applyEdit(saved: string, { edits = [], append }: TextEdit): string {
  const lineEnd = LINE_END.exec(saved)?.[0] ?? "\n";
  const edited = edits.reduce(
    (text, edit, index) =>
      replaceOnce(text, cleanText(edit.old), cleanText(edit.new), `edits[${index}].old`, lineEnd),
    saved,
  );
  if (!append) return edited;
  const added = cleanText(append).replace(/(?<!\n)$/, "\n");
  const gap = edited === "" || /[\r\n]$/.test(edited) || added.startsWith("\n") ? "" : "\n";
  return edited + `${gap}${added}`.replaceAll("\n", lineEnd);
}

/**
 * The text after an edit by someone who read it masked. The edit must do the same to both forms, or it could
 * destroy a credential, or break its shape and so bring it to light.
 */
export function applyEditAroundSecrets(text: string, edit: TextEdit, known: readonly string[]): string {
  const mask = (some: string): string => maskSecrets(some, known);
  const masked = mask(text);
  // First, so that a miss says nothing of what the mask hides.
  const expected = applyEdit(masked, edit);
  if (masked === text) return expected;
  // Secrets are set aside meanwhile, so that a guess which also occurs inside one fares no differently.
  const blanked = blankSecrets(text, known);
  const hidden = Array.from(blanked.matchAll(/\uffff/g), ({ index }) => text.charAt(index));
  let restored = 0;
  const edited = applyEdit(blanked, edit).replace(/\uffff/g, () => hidden[restored++] ?? "");
  if (restored === hidden.length && mask(edited) === mask(expected)) return edited;
  throw new Refusal(
    "conflict",
    `Nothing was changed: this would alter or uncover a credential that you saw as ${MASK}. A person must make this change.`,
  );
}
