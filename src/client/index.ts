export { type LocalClient, type LocalOptions, startLocal } from "./local.ts";
export * from "./remote.ts";
