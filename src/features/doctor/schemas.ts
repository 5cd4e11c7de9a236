import { z } from "zod";

const checkView = z.object({
  name: z.string(),
  state: z.enum(["ok", "warning", "failed"]),
  detail: z.string(),
  fix: z.string().optional(),
});

export const doctorView = z.object({
  ok: z.boolean().describe("False if any check failed. A warning does not count."),
  checks: z.array(checkView),
});

export type Check = z.output<typeof checkView>;
export type DoctorView = z.output<typeof doctorView>;
