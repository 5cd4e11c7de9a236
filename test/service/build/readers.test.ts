import { expect, test } from "vitest";
import { shareOski } from "../../support/index.ts";
import { office, zip } from "../../unit/office/files.ts";
import { excel, pdf, word } from "../../workerd/workspace/documents.ts";
import { runTool } from "../tools/support.ts";

const files = {
  "a.pdf": pdf(["Refunds"]),
  "a.docx": word("<w:p><w:r><w:t>Refunds</w:t></w:r></w:p>"),
  "a.xlsx": excel('<row r="1"><c r="A1" t="inlineStr"><is><t>Refunds</t></is></c></row>'),
  "a.pptx": zip(
    office('<p:presentation><p:sldIdLst><p:sldId r:id="slide"/></p:sldIdLst></p:presentation>', {
      slide: "<p:sld><p:sp><a:p><a:t>Refunds</a:t></a:p></p:sp></p:sld>",
    }),
  ),
  "a.odt": zip({ "content.xml": "<text:p>Refunds</text:p>" }),
};
const oski = shareOski({ files });

// The readers' own tests run on unbuilt source.
test.each(Object.keys(files))("the object loads the built reader for %s", async (file_path) => {
  expect(JSON.stringify(await runTool(oski, "read_file", { file_path }))).toContain("Refunds");
});
