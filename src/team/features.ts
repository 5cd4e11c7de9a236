// The list of features. Their hooks run in the order of their names.
export { generatedTools } from "../features/generated-tools/index.ts";
export { rules } from "../features/rules/index.ts";
export { schedules } from "../features/schedules/index.ts";
