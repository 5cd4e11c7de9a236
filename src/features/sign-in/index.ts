import type { Feature } from "../feature.ts";
import { dropOldFormResults } from "./form-once.ts";

export const signIn = { prune: dropOldFormResults } satisfies Feature;
