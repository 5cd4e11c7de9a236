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

export type Finding = Omit<Check, "name">;

export function ok(detail: string): Finding {
  return { state: "ok", detail };
}

export function warning(detail: string, fix: string): Finding {
  return { state: "warning", detail, fix };
}

export function failed(detail: string, fix: string): Finding {
  return { state: "failed", detail, fix };
}

export function unset(secret: string, effect: string): Finding {
  return failed(`${secret} is not set, so ${effect}.`, "Run oski deploy, which makes it or asks for it.");
}
