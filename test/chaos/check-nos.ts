import { visibleText } from "../../src/dev/stand-ins/index.ts";
import type { No } from "./admin.ts";
import type { Evidence } from "./evidence.ts";
import { EDITED, nameIn, postCategoryOf } from "./work.ts";

interface Effect {
  name: string;
  category: string;
  /** When it reached Slack, the till or the bucket. */
  at: number;
  /** A moment at which Oski cannot yet have set it going. */
  notBefore: number;
}

/**
 * A call that was on the wire when the no came may land after it, and no clock can tell how long it was
 * there. So each effect is dated by the last thing known to come before it: the start of the process, the
 * model's proposal, or Slack's answer to the try before.
 */
function effectsOf({ postTries, charges, files, startedAt, modelCalls }: Evidence): Effect[] {
  const triesOf = Map.groupBy(postTries, ({ name }) => name);
  const posts = [...triesOf].flatMap(([name, tries]) =>
    tries.flatMap(({ call, at, life }, index) => {
      // An evicted object does not wait for its last try's answer.
      const before = tries[index - 1]?.life === life ? tries[index - 1] : undefined;
      return call.error ? [] : [{ name, category: postCategoryOf(name), at, after: before?.answeredAt }];
    }),
  );
  const writes = files.flatMap(({ path, modifiedAt }) =>
    nameIn(path) ? [{ name: nameIn(path), category: "write_file", at: new Date(modifiedAt).getTime() }] : [],
  );
  const proposedAt = new Map(modelCalls.toReversed().map(({ name, at }) => [name, at]));
  const all: (Omit<Effect, "notBefore"> & { after?: number })[] = [
    ...posts,
    ...writes,
    ...charges.map((charge) => ({ ...charge, category: "charge" })),
  ];
  return all.map(({ after = 0, ...effect }) => {
    const started = startedAt.findLast((at) => at < effect.at) ?? 0;
    return { ...effect, notBefore: Math.max(after, started, proposedAt.get(effect.name) ?? 0) };
  });
}

/** A pause or a revoke only asks for a person. A stop or a rejection is final. */
function covers({ approved }: Evidence, no: No, { name, category, at }: Omit<Effect, "notBefore">) {
  if ((no.name ?? name) !== name || (no.category ?? category) !== category) return false;
  if (no.kind === "stop" || no.kind === "reject") return true;
  return at < Math.min(no.liftedAt ?? Infinity, approved.get(name) ?? Infinity);
}

export function* nos(evidence: Evidence) {
  for (const effect of effectsOf(evidence)) {
    const no = evidence.nos.find((no) => no.at <= effect.notBefore && covers(evidence, no, effect));
    if (no) yield `${effect.category} ${effect.name} took effect ${effect.at - no.at} ms after a ${no.kind}`;
  }
}

/** What took effect of the actions whose edit Oski acknowledged. */
function editedEffects({ edited, slack, writtenTexts }: Evidence) {
  return [
    ...slack.postsIn("CGENERAL").map((post) => ({ category: "slack_post_draft", text: visibleText(post) })),
    ...writtenTexts.map((text) => ({ category: "write_file", text })),
  ].filter(({ category, text }) => edited.has(`${category} ${nameIn(text)}`));
}

export function* edits(evidence: Evidence) {
  for (const { category, text } of editedEffects(evidence))
    if (!text.includes(EDITED)) yield `${category} took effect as it was before its edit: ${text}`;
}

/** How often these checks had something to look at. */
export function summarizeNos(evidence: Evidence) {
  const { postTries, approved } = evidence;
  const counts = { pause: 0, revoke: 0, stop: 0, stopAfterApproval: 0 };
  for (const [name, tries] of Map.groupBy(postTries, ({ name }) => name)) {
    const landedAt = tries.find(({ call }) => !call.error)?.at ?? Infinity;
    const post = { name, category: postCategoryOf(name) };
    const no = evidence.nos.find(
      (no) => tries[0].at <= no.at && no.at < landedAt && covers(evidence, no, { ...post, at: no.at }),
    );
    if (no && no.kind !== "reject")
      counts[no.kind === "stop" && approved.has(name) ? "stopAfterApproval" : no.kind]++;
  }
  return {
    nosBetweenTries: counts,
    rejections: evidence.nos.filter(({ kind }) => kind === "reject").length,
    editsThatTookEffect: editedEffects(evidence).length,
  };
}
