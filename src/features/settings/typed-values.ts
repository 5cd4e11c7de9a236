// Amounts and Slack's ids, as people type or paste them.

function tidy(text: string): string {
  return text
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .trim();
}

/** Dollars. A comma before groups of three digits separates thousands, and any other is a decimal comma. */
export function readDollars(text: string): number | undefined {
  const digits = tidy(text).replace(/^(?:US\$|USD|\$)\s*|\s?(?:USD|\$|dollars?)$/gi, "");
  const isGrouped = /^[1-9]\d{0,2}(?:[, ]\d{3})+(?:\.\d+)?$/.test(digits);
  const plain = isGrouped ? digits.replace(/[, ]/g, "") : digits.replace(",", ".");
  return /^(?:\d+(?:\.\d*)?|\.\d+)$/.test(plain) ? Number(plain) : undefined;
}

/** The id or name in a mention, in a link to a channel or a profile, or after `#` or `@`. */
export function readReference(text: string): string {
  const bare = tidy(text).replace(/^<|(?:\|[^<>]*)?>$/g, "");
  const linked = URL.parse(bare)
    ?.pathname.split("/")
    .findLast((part) => /^[CGDUW][A-Z0-9_]+$/.test(part));
  return linked ?? bare.replace(/^[#@]/, "");
}

/** People, with commas, semicolons or spaces between. A mention can have those inside it. */
export function splitPeople(text: string): string[] {
  return tidy(text).match(/<[^<>]*>|[^\s,;<]+/g) ?? [];
}
