// A cookie says who someone is. Whether that sign-in still holds is kept here, in the object that every
// page reaches anyway, so a sign-out or an erase holds at once.
import { eq } from "drizzle-orm";
import { Refusal } from "../../core/refusal.ts";
import { type TeamContext, transaction } from "../../runtime/context.ts";
import { claimOnce } from "../../runtime/meta.ts";
import { seen } from "../../runtime/tables/team.ts";

function seenAt({ db }: TeamContext, key: string): number | undefined {
  return db.select().from(seen).where(eq(seen.key, key)).get()?.at;
}

/** Takes back what `claimOnce` took. False if it was not claimed. */
export function releaseClaim({ db }: TeamContext, key: string): boolean {
  return db.delete(seen).where(eq(seen.key, key)).returning().get() !== undefined;
}

export function addSignIn(team: TeamContext, id: string): void {
  claimOnce(team, `sign-in:${id}`);
}

export function requireSignIn(team: TeamContext, id: string): void {
  if (seenAt(team, `sign-in:${id}`) === undefined)
    throw new Refusal("unauthorized", "Your sign-in has ended.");
}

/** With `linksOf`, that person's unused links end too, unless the cookie was a copy of one that had ended. */
export function endSignIn(team: TeamContext, id: string, linksOf?: string): void {
  transaction(team, () => {
    if (!releaseClaim(team, `sign-in:${id}`) || !linksOf) return;
    releaseClaim(team, `signed-out:${linksOf}`);
    claimOnce(team, `signed-out:${linksOf}`);
  });
}

/** For an erase, which forgets which links were used. */
export function endAllLinks(team: TeamContext): void {
  claimOnce(team, "signed-out:everyone");
}

export function hasSignedOutSince(team: TeamContext, personId: string, time: number): boolean {
  return [personId, "everyone"].some((who) => (seenAt(team, `signed-out:${who}`) ?? -1) >= time);
}
