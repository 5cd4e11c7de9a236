import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import pLimit from "p-limit";
import { ADMIN_TOKEN, type Rig } from "./rig.ts";

/** Uploads every file under a folder, by its path from there. */
export async function uploadFolder({ runtime }: Rig, folder: string): Promise<void> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map((one) => path.join(one.parentPath, one.name));
  await pLimit(16).map(files, async (file) => {
    const name = path.relative(folder, file).split(path.sep).map(encodeURIComponent).join("/");
    const response = await fetch(`${runtime.url}/api/v1/files/${name}`, {
      method: "PUT",
      headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
      body: await readFile(file),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`Uploading ${file} gave ${response.status}: ${text}`);
  });
}
