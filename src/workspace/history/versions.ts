import { and, desc, eq, inArray, isNull, like, lte, type SQL, sql } from "drizzle-orm";
import pLimit from "p-limit";
import type { z } from "zod";
import { md5Of } from "../../core/hash.ts";
import { Refusal } from "../../core/refusal.ts";
import { DAY_MS } from "../../core/time.ts";
import { bucketKey, perTeam, type TeamContext } from "../../runtime/context.ts";
import type { FileChange, keptVersion } from "../schemas.ts";
import { fileVersions, isWithin, type KeptVersion } from "./tables.ts";

const KEPT_MS = 30 * DAY_MS;
const PAGE_ROWS = 1000;
/** Where version 0.1 kept what a tool replaced, under the action's id and with no row. */
const UNLISTED = "versions/";

const { id, keptAt } = fileVersions;
const isStored = eq(fileVersions.isStored, true);

/** Or a listing made before a copy was pruned would give it a row again. */
const inTurn = perTeam(() => pLimit(1));

function isAt(path: string | null): SQL {
  return path === null ? isNull(fileVersions.path) : eq(fileVersions.path, path);
}

function isIn(folder: string | null): SQL {
  return folder === null ? isAt(null) : isWithin(fileVersions.path, folder);
}

function newestFirst({ db }: TeamContext, where: SQL | undefined, limit: number): KeptVersion[] {
  return db
    .select()
    .from(fileVersions)
    .where(and(isStored, where))
    .orderBy(desc(keptAt), desc(id))
    .limit(limit)
    .all();
}

/** Copies an object that is about to be replaced or deleted. A null path is the base manual. */
export async function keepVersion(
  team: TeamContext,
  path: string | null,
  object: R2ObjectBody,
  change: FileChange,
): Promise<void> {
  const now = Date.now();
  const md5 = md5Of(object);
  const facts = { ...change, keptAt: now, expiresAt: now + KEPT_MS };
  const [last] = newestFirst(team, isAt(path), 1);
  if (last?.md5 === md5 && last.expiresAt > now) {
    // An earlier try made the copy, and was cut off before it changed the file.
    team.db.update(fileVersions).set(facts).where(eq(id, last.id)).run();
    return object.body.cancel();
  }
  // A key of its own, since R2 takes one write a second to a key.
  const objectKey = `history/${crypto.randomUUID()}`;
  const row = { ...facts, path, objectKey, md5, size: object.size, isStored: false };
  const added = team.db.insert(fileVersions).values(row).returning({ id }).get();
  await team.env.FILES.put(bucketKey(team, objectKey), object.body);
  team.db.update(fileVersions).set({ isStored: true }).where(eq(id, added.id)).run();
}

/** Gives each copy from version 0.1 its row. Its 30 days begin then, so that an upgrade deletes nothing. */
function adoptUnlisted(team: TeamContext): Promise<void> {
  const prefix = bucketKey(team, UNLISTED);
  return inTurn(team)(async () => {
    let known: Set<string> | undefined;
    let cursor: string | undefined;
    do {
      const page = await team.env.FILES.list({ prefix, cursor });
      for (const object of page.objects) {
        const isUnlisted = like(fileVersions.objectKey, `${UNLISTED}%`);
        known ??= new Set(newestFirst(team, isUnlisted, -1).map(({ objectKey }) => objectKey));
        const by = object.key.slice(prefix.length);
        const edit = !known.has(UNLISTED + by) && team.storage.kv.get<{ path: string }>(`file-edit:${by}`);
        if (!edit) continue;
        const copy = { objectKey: UNLISTED + by, isStored: true, size: object.size, md5: md5Of(object) };
        const times = { keptAt: object.uploaded.getTime(), expiresAt: Date.now() + KEPT_MS };
        const path = edit.path.normalize("NFC");
        team.db
          .insert(fileVersions)
          .values({ path, cause: "write", by, ...copy, ...times })
          .run();
      }
      cursor = page.truncated ? page.cursor : undefined;
    } while (cursor);
  });
}

export function viewVersion(version: KeptVersion): z.output<typeof keptVersion> {
  const { id, size, md5, cause, by, keptAt, expiresAt } = version;
  const times = { keptAt: new Date(keptAt).toISOString(), expiresAt: new Date(expiresAt).toISOString() };
  return { id, size, md5, cause, by, ...times };
}

/** Newest first, of a file or a folder, or of the base manual for null. `lastOnly` gives one for each file. */
export async function listVersions(
  team: TeamContext,
  within: string | null,
  { after, lastOnly }: { after?: number; lastOnly?: boolean },
): Promise<{ versions: KeptVersion[]; next: number | null }> {
  if (after === undefined && within !== null) await adoptUnlisted(team);
  const isLast = sql`NOT EXISTS (SELECT 1 FROM file_versions AS later WHERE later.path = file_versions.path
    AND later.is_stored AND (later.kept_at, later.id) > (file_versions.kept_at, file_versions.id))`;
  const isOlder = sql`(kept_at, id) < (SELECT kept_at, id FROM file_versions WHERE id = ${after})`;
  const where = and(isIn(within), lastOnly ? isLast : undefined, after === undefined ? undefined : isOlder);
  const versions = newestFirst(team, where, PAGE_ROWS);
  return { versions, next: versions[PAGE_ROWS - 1]?.id ?? null };
}

type Opened = { path: string; object: R2ObjectBody };

async function open(
  team: TeamContext,
  where: SQL | undefined,
  mayRead = (_path: string) => true,
): Promise<Opened> {
  const version = newestFirst(team, where, 1).find(({ path }) => mayRead(path ?? ""));
  const object = version && (await team.env.FILES.get(bucketKey(team, version.objectKey)));
  if (!object) throw new Refusal("not_found", "That version is not in the history, which goes back 30 days.");
  return { path: version.path ?? "", object };
}

/** Of a file within a folder, or of the base manual for null. */
export function openVersion(
  team: TeamContext,
  within: string | null,
  versionId: number,
  mayRead?: (path: string) => boolean,
): Promise<Opened> {
  return open(team, and(eq(id, versionId), isIn(within)), mayRead);
}

export async function openVersionByMd5(team: TeamContext, path: string, md5: string): Promise<R2ObjectBody> {
  const where = and(isAt(path), eq(fileVersions.md5, md5));
  if (newestFirst(team, where, 1).length === 0) await adoptUnlisted(team);
  return (await open(team, where)).object;
}

/** Yields how many went in each slice. */
export async function* pruneVersions(team: TeamContext): AsyncGenerator<number> {
  await adoptUnlisted(team);
  for (;;) {
    const count = await inTurn(team)(removeExpiredSlice, team);
    if (count === 0) return;
    yield count;
  }
}

/** A copy goes before its row, so that a crash leaves the row to try again. */
async function removeExpiredSlice(team: TeamContext): Promise<number> {
  const expired = lte(fileVersions.expiresAt, Date.now());
  const rows = team.db.select().from(fileVersions).where(expired).limit(PAGE_ROWS).all();
  if (rows.length === 0) return 0;
  await team.env.FILES.delete(rows.map(({ objectKey }) => bucketKey(team, objectKey)));
  const ids = sql`(SELECT value FROM json_each(${JSON.stringify(rows.map((row) => row.id))}))`;
  team.db.delete(fileVersions).where(inArray(id, ids)).run();
  return rows.length;
}
