import type { Capabilities } from "../../agent/tool-context.ts";
import { addSchedule } from "./store.ts";
import type { Timing } from "./timing.ts";

declare module "../../agent/tool.ts" {
  interface ActionContext {
    schedules: { add(schedule: Timing & { text: string; channel: string | null }): { number: number } };
  }
}

export const capabilities: Capabilities = {
  act: (team, { action, author, beginEffect }) => ({
    schedules: {
      add(schedule) {
        beginEffect();
        const owner = { ownerId: author.id, ownerName: author.name };
        return addSchedule(team, { ...schedule, ...owner, kind: "task", origin: action.id });
      },
    },
  }),
};
