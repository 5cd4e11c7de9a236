import type { Feature } from "../feature.ts";
import { heldEventsWork } from "./home-slack-team.ts";

export const installs = { work: heldEventsWork } satisfies Feature;
