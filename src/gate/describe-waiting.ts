import { plural } from "../core/text.ts";

/** Both count only the pending actions that the reader may see. */
export interface WaitingCounts {
  /** The reader may decide these, or asked for them. */
  forYou: number;
  forOthers: number;
}

export function describeWaiting({ forYou, forOthers }: WaitingCounts): string {
  const yours =
    forYou === 0 ? "Nothing waits" : `${plural(forYou, "action")} ${forYou === 1 ? "waits" : "wait"}`;
  if (forOthers === 0) return `${yours} for you.`;
  const others = forOthers.toLocaleString("en-US");
  return forYou === 0
    ? `${yours} for you; ${others} for others.`
    : `${yours} for you, and ${others} for others.`;
}
