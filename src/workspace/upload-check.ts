import { Refusal } from "../core/refusal.ts";
import { withFile } from "./formats/open.ts";

/**
 * Excel saves "CSV" in the code page of whoever saves it, and the bytes do not say which. Stored, such a file would
 * look uploaded and answer nothing, or take the place of one that could be read.
 */
export async function requireDecodable(name: string, bytes: Uint8Array): Promise<void> {
  if (!/\.[ct]sv$/i.test(name)) return;
  try {
    await withFile({ name, size: bytes.length, body: bytes }, async (file) => {
      if (file.format !== "text") return;
      await file.withContent(
        (work) => work(),
        async (content) => {
          if (content.kind === "text") for await (const _ of content.passages);
        },
      );
    });
  } catch (cause) {
    if (!(cause instanceof Refusal)) throw cause;
    throw new Refusal(
      "invalid_input",
      `"${name}" was not uploaded: it is not UTF-8. Excel's plain "CSV" is in a Windows code page, such as Windows-1252, and does not say which. Save it as "CSV UTF-8" or as .xlsx, and upload that.`,
      { cause },
    );
  }
}

/** Why an image or a binary file cannot be read. No one expects to search these, so only the upload says it. */
export async function unreadableWarning(name: string, bytes: Uint8Array): Promise<string | null> {
  return withFile({ name, size: bytes.length, body: bytes }, async (file) => {
    if (file.format !== "image" && file.format !== "binary") return null;
    return file.withContent(
      (work) => work(),
      async (content) =>
        content.kind === "description" ? `It is stored, but cannot be read. ${content.text}` : null,
    );
  });
}
