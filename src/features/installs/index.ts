import type { Feature } from "../feature.ts";
import { heldEventsWork } from "./home-workspace.ts";

export const installs = { work: heldEventsWork } satisfies Feature;
