import { z } from "zod";
import { categorySchema } from "../schemas.ts";
import { LEVELS } from "../verdict.ts";

export const trustView = z.object({
  caller: z.string(),
  category: z.string(),
  score: z.number(),
  mean: z.number(),
  confidence: z.number(),
  n: z.number(),
  alpha: z.number(),
  beta: z.number(),
  streak: z.number().describe("Successes in a row"),
  probation: z.number().describe("Successes still needed to leave probation"),
  floor: z.enum(LEVELS).nullable(),
  granted: z.boolean(),
  unattended: z.boolean().describe("Whether the gate would now let it run, if the supervisor is confident"),
  distance: z.string().describe("How far the category is from running unattended"),
});

export type TrustView = z.output<typeof trustView>;

/** What an admin decides by. The score is left out, since it moves with every outcome. */
export function versionOfTrust({ floor, granted, probation }: TrustView): string {
  return [floor, granted, probation > 0].join();
}

export const categoryInput = z.strictObject({
  category: categorySchema,
  caller: z
    .string()
    .trim()
    .toLowerCase()
    .optional()
    .describe("oski or a key's name, if several use the category"),
});

export const floorInput = categoryInput.extend({ level: z.enum(LEVELS) });
