import { isDeepStrictEqual } from "node:util";
import { type Actor, actorId } from "../../core/actor.ts";
import { Refusal } from "../../core/refusal.ts";
import { audit } from "../../runtime/audit.ts";
import { type TeamContext, transaction } from "../../runtime/context.ts";
import { getMeta, setMeta } from "../../runtime/meta.ts";
import { applySettings } from "./apply.ts";
import { checkSettings } from "./check.ts";
import { type Preferences, type PreferencesChange, preferences } from "./schemas.ts";

/** With `shown`, it does not overwrite a setting that someone has changed since those were read. */
export async function changeSettings(
  team: TeamContext,
  actor: Actor,
  change: PreferencesChange,
  shown?: Preferences,
): Promise<void> {
  const given = await checkSettings(team, actor, change);
  const current = getMeta(team, "preferences") ?? {};
  const overwrites = (name: keyof Preferences): boolean =>
    name in given &&
    ![shown, given].some((other) => isDeepStrictEqual(other?.[name] ?? null, current[name] ?? null));
  if (shown && preferences.keyof().options.some(overwrites)) {
    throw new Refusal(
      "conflict",
      "Someone changed the same setting while you had this page open, so nothing was saved. Their value is under yours. Save again to replace it.",
    );
  }
  transaction(team, () => {
    setMeta(team, "preferences", { ...current, ...given });
    audit(team, "settings.changed", { actor: actorId(actor), content: given });
  });
  applySettings(team);
}
