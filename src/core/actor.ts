export const KEY_SCOPES = ["agent", "files", "admin"] as const;
export type KeyScope = (typeof KEY_SCOPES)[number];

export interface KeyActor {
  kind: "key";
  id: string;
  name: string;
  scope: KeyScope;
}

export interface PersonActor {
  kind: "person";
  /** A Slack user id. */
  id: string;
  name: string;
  isAdmin: boolean;
  isApprover: boolean;
  /** With OSKI_ALLOW_GUESTS a guest may ask for tasks and stop their own, and do nothing else. */
  isGuest: boolean;
  /** Set for a request that can only stop something, and so needs no answer from Slack. */
  saysNo?: boolean;
  /** Where Slack says that they spoke or clicked, which shows that they are in it. */
  presentIn?: string;
}

/** Who does something, as the team's object knows them. */
export type Actor = KeyActor | PersonActor;

/** Who does something, as the Worker has authenticated them. A person's rights are looked up on each use. */
export type Principal = KeyActor | { kind: "person"; id: string };

/** Oski itself, as an actor on the record and as the caller of its own tools. Other callers are keys' names. */
export const OSKI = "oski";

/** Whoever holds OSKI_ADMIN_TOKEN. */
export const OPERATOR: KeyActor = { kind: "key", id: "operator", name: "operator", scope: "admin" };

/** The least that an operation asks of its actor. Admins may do everything. */
export type Access = "admin" | "member" | "guest" | "agent" | "files";

export function isAdmin(actor: Actor): boolean {
  return actor.kind === "key" ? actor.scope === "admin" : actor.isAdmin;
}

export function isAgent(actor: Actor): boolean {
  return actor.kind === "key" && actor.scope === "agent";
}

export function hasAccess(actor: Actor, access: Access): boolean {
  if (isAdmin(actor)) return true;
  if (actor.kind === "key") return actor.scope === access;
  return access === "guest" || (!actor.isGuest && (access === "member" || access === "agent"));
}

export function mayDecide(actor: Actor, verdict: string): boolean {
  return isAdmin(actor) || (actor.kind === "person" && actor.isApprover && verdict !== "escalate");
}

/** How the record names an actor: a Slack user id, or `key:` and a name, which outlives a rotation. */
export function actorId(actor: Actor): string {
  return actor.kind === "key" ? `key:${actor.name}` : actor.id;
}

export function isPersonId(id: string): boolean {
  return /^[UW]/.test(id);
}
