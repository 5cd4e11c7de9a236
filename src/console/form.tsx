/** @jsxRuntime automatic @jsxImportSource hono/jsx */
import { createContext, type FC, type PropsWithChildren, useContext } from "hono/jsx";

/** Whom a page was drawn for. The layout provides it to every form. */
export const FormOwner = createContext({ team: "", person: "" });

/** The fields that Form adds. */
export const FORM_FIELDS = ["intent", "team", "person", "once", "version", "fixed"];

export interface FormProps {
  intent: string;
  /** What the page showed of the thing that the form changes, if a change in between would matter. */
  version?: string | number;
  values?: Record<string, string | number>;
  class?: string;
  enctype?: "multipart/form-data";
}

export const Hidden: FC<{ fields: [name: string, value?: string | number][] }> = ({ fields }) => (
  <>
    {fields.map(([name, value]) => value !== undefined && <input type="hidden" name={name} value={value} />)}
  </>
);

/** Every form that changes something. It posts to the page that it is on, where `definePage` checks it. */
export const Form: FC<PropsWithChildren<FormProps>> = ({ intent, version, values, children, ...look }) => {
  const identity = { ...useContext(FormOwner), once: crypto.randomUUID(), version };
  const fixed = values && Object.keys(values).join();
  return (
    <form method="post" {...look}>
      <Hidden fields={Object.entries({ intent, ...identity, fixed, ...values })} />
      {children}
    </form>
  );
};

/** A form that is one button. `of` tells a screen reader which row it belongs to. */
export const Press: FC<FormProps & { label: string; of?: string }> = ({
  label,
  of,
  class: look,
  ...form
}) => (
  <Form {...form}>
    <button type="submit" aria-label={of && `${label} ${of}`} class={look}>
      {label}
    </button>
  </Form>
);

/** A form's last row: its button, and whatever stands beside that. */
export const Submit: FC<PropsWithChildren<{ label: string; class?: string }>> = (props) => (
  <div class="row">
    <button class={props.class ?? "primary"} type="submit">
      {props.label}
    </button>
    {props.children}
  </div>
);
