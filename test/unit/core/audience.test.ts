import * as fc from "fast-check";
import { expect, test } from "vitest";
import { OPERATOR } from "../../../src/core/actor.ts";
import { audienceOf, audienceOfRequest, showingOf } from "../../../src/core/audience.ts";
import { originOf } from "../../../src/core/origin.ts";
import { forAll } from "../property.ts";

const IDS = ["UANN", "UBOB", "UCAT", "key:ci", "oski"];
const ids = fc.subarray(IDS);
const channel = fc.constantFrom("CONE", "CTWO");
const audiences = fc.record({
  askerId: fc.constantFrom(...IDS),
  askerSees: fc.constantFrom("everything", "team", "own"),
  room: fc.option(fc.record({ channel, members: ids }, { requiredKeys: ["channel"] }), { freq: 3 }),
});
const limited = fc.oneof(
  fc.record({ kind: fc.constant("conversation"), channel, members: ids }),
  fc.record({ kind: fc.constant("people"), members: ids }),
);
const sources = fc.oneof(fc.constant({ kind: "team" }), limited);
const width = (audience, source) => ["none", "asker", "room"].indexOf(showingOf(audience, source));
const isSaidThere = ({ room }, source) => source.kind === "conversation" && source.channel === room?.channel;

const ann = (room = null) => ({ askerId: "UANN", askerSees: "team", room });
const secret = { kind: "conversation", channel: "CSECRET", members: ["UANN", "UBOB"] };
const listed = { kind: "people", members: ["UANN", "UBOB"] };

test.each([
  ["the team's, in a channel", ann({ channel: "COPS" }), { kind: "team" }, "room"],
  ["a conversation, in itself", ann({ channel: "CSECRET" }), secret, "room"],
  ["a conversation, to a member alone", ann(), secret, "room"],
  [
    "a conversation, in another of the same people",
    ann({ channel: "COPS", members: ["UANN"] }),
    secret,
    "asker",
  ],
  ["a list's, among the listed", ann({ channel: "COPS", members: ["UANN", "UBOB"] }), listed, "room"],
  ["a list's, before one more", ann({ channel: "COPS", members: ["UANN", "UCAT"] }), listed, "asker"],
  ["a list's, in a room of unknown members", ann({ channel: "COPS" }), listed, "asker"],
  ["a list's, in a room that Slack would not list", ann({ channel: "COPS", members: [] }), listed, "asker"],
  ["a conversation, to a standing job", audienceOfRequest("oski", "COPS"), secret, "none"],
  ["a conversation, to the operator", audienceOf(OPERATOR), secret, "room"],
  ["a conversation, to the operator's schedule", audienceOfRequest("key:operator", "COPS"), secret, "asker"],
  ["a conversation, in a member's direct messages", audienceOfRequest("UANN", "DANN"), secret, "room"],
  ["a conversation, in a message to someone else", audienceOfRequest("UANN", "UCAT"), secret, "asker"],
  ["the team's, to an agent's key", audienceOf({ ...OPERATOR, scope: "agent" }), { kind: "team" }, "none"],
])("%s", (_name, audience, source, showing) => {
  expect(showingOf(audience, source)).toBe(showing);
});

test("outside its own conversation, a limited source reaches only those whom it lists, and the operator", () =>
  forAll(fc.tuple(audiences, limited), ([audience, source]) => {
    const showing = showingOf(audience, source);
    if (showing === "none" || isSaidThere(audience, source)) return;
    const asker = audience.askerSees === "everything" ? [] : [audience.askerId];
    const room = showing === "room" && audience.room ? (audience.room.members ?? ["anyone"]) : [];
    expect(source.members).toEqual(expect.arrayContaining([...asker, ...room]));
  }));

test("a private conversation is never shown in another", () =>
  forAll(fc.tuple(audiences, limited), ([audience, source]) => {
    if (source.kind === "conversation" && audience.room && !isSaidThere(audience, source))
      expect(showingOf(audience, source)).not.toBe("room");
  }));

test("what goes only to the asker is shown in full when they ask alone", () =>
  forAll(fc.tuple(audiences, sources), ([audience, source]) => {
    if (isSaidThere(audience, source)) return;
    const alone = showingOf({ ...audience, room: null }, source);
    expect(alone).toBe(showingOf(audience, source) === "none" ? "none" : "room");
  }));

test("listing one more person never hides a source", () =>
  forAll(fc.tuple(audiences, limited, fc.constantFrom(...IDS)), ([audience, source, id]) => {
    const wider = { ...source, members: [...source.members, id] };
    expect(width(audience, wider)).toBeGreaterThanOrEqual(width(audience, source));
  }));

test("knowing less of a room never shows more there", () =>
  forAll(fc.tuple(audiences, sources), ([audience, source]) => {
    const unknown = { ...audience, room: audience.room && { channel: audience.room.channel } };
    expect(width(unknown, source)).toBeLessThanOrEqual(width(audience, source));
  }));

test.each([
  ["UANN", null, "person"],
  ["WANN", null, "person"],
  ["key:Uploader", null, "api"],
  ["UANN", 3, "schedule"],
  ["key:operator", 3, "schedule"],
  ["oski", 1, "schedule"],
])("a task of %s with the schedule %s has the origin %s", (requesterId, scheduleId, origin) => {
  expect(originOf({ requesterId, scheduleId })).toBe(origin);
});
