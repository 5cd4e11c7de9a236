import { tickBox } from "./marks.ts";
import type { Writer } from "./writer.ts";
import { each, type Handlers, integer, isTrue } from "./xml.ts";

/** Tick boxes and form values. Controls are defined first, and the text refers to them where they stand. */
export function formHandlers(writer: Writer): Handlers {
  const controls = new Map<string | undefined, string>();
  let field = { isTicked: false, choices: [] as string[], choice: 0 };
  const define = (id: string | undefined, text: string): unknown =>
    id && controls.set(id, writer.file.keep(text));
  return {
    ...each("checkbox radio", ({ attributes }) => {
      const {
        id,
        label = "",
        state,
        "current-state": current = state,
        "current-selected": selected,
      } = attributes;
      define(id, `${tickBox(current === "checked" || isTrue(selected))} ${label}`.trim());
    }),
    ...each("text textarea formatted-text number date time combobox fixed-text", ({ attributes, parent }) => {
      if (parent?.name === "form")
        define(attributes.id, attributes["current-value"] ?? attributes.value ?? attributes.label ?? "");
    }),
    option({ attributes, parent }) {
      const id = parent?.attributes.id;
      if (isTrue(attributes["current-selected"]))
        define(id, [controls.get(id), attributes.label].filter(Boolean).join(", "));
    },
    control: ({ attributes, parent }) => {
      const text = controls.get(attributes.control) ?? "";
      if (/^(p|h|span|a)$/.test(parent?.name ?? "")) writer.write(text);
      else writer.line(text);
    },
    // Word's form fields, as LibreOffice keeps them.
    fieldmark(element) {
      field = { isTicked: false, choices: [], choice: 0 };
      element.onClose = () =>
        writer.write(
          element.attributes.type?.endsWith("CHECKBOX")
            ? tickBox(field.isTicked)
            : (field.choices[field.choice] ?? ""),
        );
    },
    param({ attributes: { name, value } }) {
      if (name === "Checkbox_Checked") field.isTicked = isTrue(value);
      if (name === "Dropdown_ListEntry") field.choices.push(writer.file.keep(value));
      if (name === "Dropdown_Selected") field.choice = integer(value, 0);
    },
  };
}
