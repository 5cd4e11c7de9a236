const pairs = (codes: string, shown: string): Map<string, string> =>
  new Map([...codes].map((code, at) => [code, [...shown][at] ?? code]));

/** These fonts draw signs in the places of letters. */
const FONTS = new Map([
  ["wingdings", pairs("opqr¨xýþûüJKLßàáâçèéêðl§n«(*", "☐☐☐☐☐☒☒☑✗✓☺😐☹←→↑↓←→↑↓⇨•▪■★☎✉")],
  ["wingdings 2", pairs("£*OPQRST", "☐☐✗✓☒☑☒☒")],
  ["webdings", pairs("acr", "✓☐✗")],
  [
    "symbol",
    pairs(
      "abcdefghiklmnpqrstuwxyzDFGLPQSW£³¹»´¸¥¬®\xad¯Ö·åÒÓÔ",
      "αβχδεφγηικλμνπθρστυωξψζΔΦΓΛΠΘΣΩ≤≥≠≈×÷∞←→↑↓√•∑®©™",
    ),
  ],
]);

/** The signs that a font shows for this text. Programs store them as letters, or from U+F000 on. */
export function inFont(text: string, font = ""): string {
  const name = font.toLowerCase().replaceAll("'", "");
  const signs = FONTS.get(name);
  if (!signs) return text;
  return text.replace(/[!-\xff\uf020-\uf0ff]/g, (stored) => {
    const code = String.fromCharCode(stored.charCodeAt(0) & 0xff);
    return signs.get(code) ?? (name === "symbol" || code === " " ? code : "[symbol]");
  });
}

/** A bullet is a hyphen, unless it is a box or a tick. */
export function bullet(sign = "", font?: string): string {
  const shown = inFont(sign, font);
  return /^[☐☑☒✓✔✗✘]$/.test(shown) ? shown : "-";
}
