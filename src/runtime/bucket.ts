import { messageOf } from "../core/refusal.ts";
import { SECOND_MS } from "../core/time.ts";
import { perTeam, type TeamContext } from "./context.ts";

/** R2's code for a second write to one key within a second. The binding gives it only in the message. */
const TOO_SOON = "(10058)";
const MAX_WAITS = 20;

/** The same bucket, whose `put` waits for its turn when R2 says that the key was written a moment ago. */
export function withPatientWrites(bucket: R2Bucket): R2Bucket {
  async function put(...[key, body, options]: Parameters<R2Bucket["put"]>): Promise<R2Object> {
    for (let waits = 0; ; waits++) {
      try {
        return await bucket.put(key, body, options);
      } catch (error) {
        const canSendAgain = !(body instanceof ReadableStream) && waits < MAX_WAITS;
        if (!canSendAgain || !messageOf(error).includes(TOO_SOON)) throw error;
        await scheduler.wait(SECOND_MS);
      }
    }
  }
  return new Proxy(bucket, {
    get: (_, method: keyof R2Bucket) => (method === "put" ? put : bucket[method].bind(bucket)),
  });
}

const storing = perTeam(() => new Map<string, Promise<void>>());

/** For a key whose content never changes. `store` runs only if the object is neither there nor on its way. */
export function storeOnce(team: TeamContext, key: string, store: () => Promise<unknown>): Promise<void> {
  const storeIfMissing = async (): Promise<void> => {
    if (!(await team.env.FILES.head(key))) await store();
  };
  const stored = storing(team).get(key) ?? storeIfMissing().finally(() => storing(team).delete(key));
  storing(team).set(key, stored);
  return stored;
}
