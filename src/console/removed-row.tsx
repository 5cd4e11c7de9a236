/** @jsxRuntime automatic @jsxImportSource hono/jsx */
import type { Child } from "hono/jsx";
import { Press } from "./form.tsx";
import type { Notice } from "./notice.ts";

/**
 * A list's items, with the notice of a removal where its row was, so that no other row moves under the
 * pointer. Undo is on the other side from the button that was pressed. The focus brings it into view.
 */
export function withRemovedRow(items: Child[], rows: { number: number }[], { removed }: Notice): Child[] {
  if (!removed) return items;
  return items.toSpliced(
    rows.filter(({ number }) => number < removed.number).length,
    0,
    <li>
      <div class="notice good tight" role="status" tabindex={-1} autofocus>
        <p>{removed.done}</p>
        <Press intent="restore" values={{ number: removed.number }} label="Undo" class="small" />
      </div>
    </li>,
  );
}
