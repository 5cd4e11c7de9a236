import { strToU8, zipSync } from "fflate";
import { readOffice } from "../../../src/workspace/formats/office/read.ts";
import { Pacer } from "../../../src/workspace/pacer.ts";

export const zip = (parts, options = {}) =>
  zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])), options);

/** Each key is a relation's id, and also its type once any digits are dropped. */
const relations = (targets) =>
  `<Relationships>${Object.entries(targets)
    .map(([id, target]) => {
      const mode = id.startsWith("hyperlink") ? ' TargetMode="External"' : "";
      return `<Relationship Id="${id}" Type="http://x/${id.replace(/\d/g, "")}" Target="${target}"${mode}/>`;
    })
    .join("")}</Relationships>`;

/** A part, with the parts that it refers to by the keys of `related`. Each may also refer to a `hyperlink`. */
function part(name, xml, related = {}) {
  const targets = Object.fromEntries(Object.keys(related).map((id) => [id, `${id}.xml`]));
  const parts = {
    [`${name}.xml`]: xml,
    [`_rels/${name}.xml.rels`]: relations({ ...targets, hyperlink: "https://example.com/a" }),
  };
  for (const [id, content] of Object.entries(related)) {
    Object.assign(parts, Array.isArray(content) ? part(id, ...content) : part(id, content));
  }
  return parts;
}

export const office = (xml, related = {}) => ({
  "_rels/.rels": relations({ officeDocument: "main.xml" }),
  ...part("main", xml, related),
});

export async function linesOf(format, file) {
  let all = "";
  for await (const { text, place } of readOffice(
    format,
    file instanceof Uint8Array ? file : zip(file),
    new Pacer(),
  )) {
    all += place ? `[${place}]\n${text}` : text;
  }
  return all.trimEnd().split("\n");
}
