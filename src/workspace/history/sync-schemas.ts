import { z } from "zod";

/** As many records as fit a request, however long their paths. */
const SYNC_RECORDS_A_REQUEST = 500;

const md5 = z.string().min(1).max(64);
const source = z.string().min(1).max(1000);

export const syncRecord = z.object({
  path: z.string(),
  source: source.describe("The folder that the file is synced from"),
  md5: md5.describe("What that folder held at its last sync, or `none` if that left no file"),
});

export const syncRecordsInput = z.strictObject({
  folder: z.string().default(""),
  after: z.string().default("").describe("The `next` of the previous page"),
});
export const syncRecordList = z.object({ records: z.array(syncRecord), next: z.string().nullable() });

export const saveSyncRecordsInput = z.strictObject({
  source,
  files: z
    .array(z.strictObject({ path: z.string(), md5: md5.nullable().describe("Null forgets the file") }))
    .max(SYNC_RECORDS_A_REQUEST),
});

export const earlierUploadsInput = z.strictObject({ paths: z.array(z.string()).max(SYNC_RECORDS_A_REQUEST) });
export const earlierUploads = z.object({ files: z.array(syncRecord.omit({ source: true })) });

/** The query of an upload or a deletion. */
export const changeQuery = z.strictObject({
  expect: md5.optional().describe("Refuse with 409 unless the file has this MD5. `none` expects no file."),
  source: source.optional().describe("Record the change as this sync source's"),
});
