import { MASK, maskSecrets } from "../../core/secrets.ts";

// A mask must not hide code from the person who approves, so no value spans a line or a substitution, and
// only one without spaces may hold the shell's separators.
const KIND =
  "(?:token|secret|pass(?:word|wd|phrase)|[_-](?:pass|pwd|key|auth)|(?:api|access|secret|private)key|credentials?)";
const SECRET_WORD = String.raw`${KIND}(?:_(?:base|prod|production|staging|dev|test|live|old|new|v?\d{1,3}))?`;
const QUOTE = String.raw`\\?["']`;
const BARE = String.raw`[^\s"'\\;&|<>()$\x60]{1,4096}`;
const SPACED = String.raw`[^\n"'\\;&|<>()$\x60]{1,4096}`;
const IN_QUOTES = String.raw`(?:${SPACED}|(?!\$[A-Z_{])(?:(?!\$\()[^\s"'\\\x60]){1,4096})(?=${QUOTE})`;

/** Each is what comes before a secret, and then the secret. */
const LABELLED_SECRETS = [
  [String.raw`${SECRET_WORD}(?:${QUOTE}\]?)? {0,8}[:=] {0,8}${QUOTE}`, IN_QUOTES],
  [String.raw`\bconfig(?:ure)? set \S{0,100}?${SECRET_WORD} {1,8}["']?(?!-)`, BARE],
  [String.raw`--[\w-]{0,30}?(?:${SECRET_WORD}|(?<=--)pass) {1,8}${QUOTE}`, IN_QUOTES],
  [String.raw`--[\w-]{0,30}?(?:${SECRET_WORD}|(?<=--)pass) {1,8}(?!-)`, BARE],
  [`${SECRET_WORD}=(?!=)`, BARE],
  [`${SECRET_WORD} {0,8}[:=] {1,8}`, String.raw`${BARE}(?=["']|\r?$)`],
  [
    `authorization(?:${QUOTE})? {0,8}[:=] {0,8}(?:${QUOTE})?(?:(?:bearer|basic|token) )?(?!bearer |basic |token )`,
    BARE,
  ],
  ["cookie: ", String.raw`${BARE}(?:; [\w.-]{1,64}=${BARE}){0,50}`],
  [String.raw`(?: -u ?| --user[ =])["']?[\w.@-]{1,64}:(?!\d+\b)`, BARE],
  [String.raw`\b(?:mysql\w{0,5}|mariadb|sshpass|docker login)\b[^\n;|&]{0,200}? -p ?["']?(?!-)`, BARE],
].map(([label, secret]) => new RegExp(`(${label})${secret}`, "gim"));

/** Masks what is shaped like a credential, and what a command or a file labels as one. */
export function maskLabelledSecrets(text: string): string {
  return LABELLED_SECRETS.reduce(
    (masked, pattern) => masked.replace(pattern, `$1${MASK}`),
    maskSecrets(text),
  );
}
