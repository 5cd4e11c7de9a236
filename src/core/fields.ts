import { Refusal } from "./refusal.ts";

/** An action's input: always a JSON object. */
export type ActionInput = Record<string, unknown>;

/** One property of an input, as people read and edit it: strings as they are, the rest as JSON. */
export interface Field {
  name: string;
  text: string;
}

export function toFields(input: ActionInput): Field[] {
  return Object.entries(input).map(([name, value]) => ({
    name,
    text: typeof value === "string" ? value : JSON.stringify(value, null, 2),
  }));
}

/** The input with the edited fields put back. A field that was not sent keeps its value. */
export function withFields(input: ActionInput, edited: Field[]): ActionInput {
  const entries = Object.entries(input).map(([name, value]) => {
    const text = edited.find((field) => field.name === name)?.text;
    if (text === undefined) return [name, value];
    if (typeof value === "string") return [name, text];
    try {
      return [name, JSON.parse(text)];
    } catch (cause) {
      throw new Refusal(
        "invalid_input",
        `${name} must be written as JSON. Check its quotes, commas and brackets.`,
        { cause },
      );
    }
  });
  return Object.fromEntries(entries);
}
