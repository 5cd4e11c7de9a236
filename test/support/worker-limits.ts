import { env } from "cloudflare:workers";

// What Cloudflare refuses or counts when deployed, and the local runtime does not.

const R2_WRITE_EVERY_MS = 1000;

export const usage = {
  refusedWrites: 0,
  /** Reads of R2 since each alarm began, oldest first. */
  readsByAlarm: [0],
  locationHints: [] as string[],
};

const bucket = Object.getPrototypeOf(env.FILES);
const { get, put } = bucket;
const lastWrites = new Map<string, number>();

bucket.put = async function (key, ...rest) {
  if (Math.abs(Date.now() - (lastWrites.get(key) ?? 0)) < R2_WRITE_EVERY_MS) {
    usage.refusedWrites++;
    throw new Error("put: Reduce your concurrent request rate for the same object. (10058)");
  }
  lastWrites.set(key, Date.now());
  return put.call(this, key, ...rest);
};

bucket.get = function (...args) {
  usage.readsByAlarm[usage.readsByAlarm.length - 1]++;
  return get.apply(this, args);
};

const namespace = Object.getPrototypeOf(env.TEAM);
const { getByName } = namespace;

namespace.getByName = function (name, options) {
  const hint = options?.locationHint ?? "none";
  if (!usage.locationHints.includes(hint)) usage.locationHints.push(hint);
  return getByName.call(this, name, options);
};
