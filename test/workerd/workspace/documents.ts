import { strToU8, zipSync } from "fflate";

const relations = (targets) =>
  `<Relationships>${Object.entries(targets)
    .map(([type, target]) => `<Relationship Id="${type}" Type="http://x/${type}" Target="${target}"/>`)
    .join("")}</Relationships>`;

function office(main, parts) {
  const all = { "_rels/.rels": relations({ officeDocument: main }), ...parts };
  return zipSync(Object.fromEntries(Object.entries(all).map(([name, xml]) => [name, strToU8(xml)])));
}

export const word = (body) =>
  office("word/document.xml", { "word/document.xml": `<w:document><w:body>${body}</w:body></w:document>` });

export const excel = (rows, properties = "") =>
  office("xl/workbook.xml", {
    "xl/workbook.xml": `<workbook>${properties}<sheets><sheet name="Budget" r:id="worksheet"/></sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": relations({
      worksheet: "/xl/a.xml",
      sharedStrings: "b.xml",
      styles: "c.xml",
    }),
    "xl/a.xml": `<worksheet><sheetData>${rows}</sheetData></worksheet>`,
    "xl/b.xml": "<sst><si><r><t>R&amp;</t></r><r><t>D</t></r><rPh><t>sound</t></rPh></si></sst>",
    "xl/c.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="&quot;$&quot;#,##0.00"/></numFmts>
      <cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="9"/></cellXfs></styleSheet>`,
  });

/** One page for each text. PDF.js finds the objects without a cross-reference table. */
export function pdf(pages, trailer = "") {
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, at) => `${4 + 2 * at} 0 R`).join(" ")}]>>`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ...pages.flatMap((text, at) => {
      const stream = text && `BT /F 12 Tf 20 700 Td (${text}) Tj ET`;
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents ${5 + 2 * at} 0 R>>`,
        `<</Length ${stream.length}>>\nstream\n${stream}\nendstream`,
      ];
    }),
  ];
  const body = objects.map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`).join("");
  return strToU8(`%PDF-1.4\n${body}trailer\n<</Root 1 0 R${trailer}>>\n%%EOF`);
}
