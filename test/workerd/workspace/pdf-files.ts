import { strToU8 } from "fflate";

export const at = (x, y, text, font = "F") => `BT /${font} 12 Tf ${x} ${y} Td (${text}) Tj ET\n`;
export const PICTURE = "q 600 0 0 780 0 0 cm /Picture Do Q\n";

const SHARED = [
  "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
  "<</Subtype/Image/Width 1/Height 1/BitsPerComponent 8/ColorSpace/DeviceGray/Length 1>>\nstream\na\nendstream",
  // Two fonts without a map to Unicode: one of bare glyph numbers, and one whose map is not in the file.
  ...["Identity-H", "90ms-RKSJ-H"].map(
    (encoding) =>
      `<</Type/Font/Subtype/Type0/BaseFont/X/Encoding/${encoding}/DescendantFonts[<</Type/Font/Subtype/CIDFontType2/BaseFont/X/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>/FontDescriptor<</FontName/X/Flags 4>>>>]>>`,
  ),
];
const RESOURCES = "<</Font<</F 3 0 R/Bare 5 0 R/Lost 6 0 R>>/XObject<</Picture 4 0 R>>>>";

/** A page is its drawing, or a list of its drawing and its annotations. */
export function drawnPdf(...pages) {
  const objects = ["<</Type/Catalog/Pages 2 0 R>>", "", ...SHARED];
  const add = (object) => `${objects.push(object)} 0 R`;
  const kids = pages.map((page) => {
    const [drawing, ...annotations] = [page].flat();
    const contents = add(`<</Length ${drawing.length}>>\nstream\n${drawing}\nendstream`);
    const annots = annotations.map((entries) => add(`<</Type/Annot${entries}>>`)).join(" ");
    return add(
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources${RESOURCES}/Contents ${contents}/Annots[${annots}]>>`,
    );
  });
  objects[1] = `<</Type/Pages/Count ${kids.length}/Kids[${kids.join(" ")}]>>`;
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join("");
  return strToU8(`%PDF-1.4\n${body}trailer\n<</Root 1 0 R>>\n%%EOF`);
}
