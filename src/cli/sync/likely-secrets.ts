import { findSecrets } from "../../core/secrets.ts";

const SECRET_NAMES = [
  /\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|env|tfvars|tfstate|tfstate\.backup)$/,
  /^\.(env|dev\.vars)\.(?!example$|sample$|template$)/,
  /^\.(dev\.vars|envrc|netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)$/,
  /^id_(rsa|dsa|ecdsa|ed25519)(?!.*\.pub$)/,
  /^(credentials|kubeconfig)$/,
  /(^|[._-])(secrets?|credentials?|passwords?)\.(json|ya?ml|toml|ini|txt|csv|xlsx|xml|properties)$/,
  /^(client_secret|service[_-]?account).*\.json$/,
];

export function hasSecretName(name: string): boolean {
  return SECRET_NAMES.some((pattern) => pattern.test(name.toLowerCase()));
}

/** What people write for each other to read. Anywhere else, even a sample marks a file that is meant for credentials. */
const PAGE = /\.(mdx?|markdown|rst|adoc|txt|x?html?|pdf)$/i;
const AWS_SECRET_KEY = /(?<![\w/+])(?![\w/+]*EXAMPLE)(?=[\w/+]*[A-Z])[A-Za-z0-9/+]{40}(?![\w/+])/;
/** A key's data begins as DER or as OpenSSH's format. */
const WHOLE_KEY = /KEY-----(\s|\\[nr])*(M|b3Bl)[^-]{60,}-----END/;
const NEARBY_CHARACTERS = 1000;

/** Whether something in a page that is shaped like a credential opens nothing. It is masked all the same. */
function isHarmless({ 0: found, index, input }: RegExpExecArray): boolean {
  const before = input.slice(Math.max(0, index - NEARBY_CHARACTERS), index);
  const after = input.slice(index + found.length, index + found.length + NEARBY_CHARACTERS);
  if (found.includes("EXAMPLE")) return true;
  if (found.startsWith("-----")) {
    // Headers stand between an encrypted key's first line and its data.
    const isEncrypted = /^-Type:[^.]*?DEK-Info:.*\s+[\w+/]{64}\s+[\w+/]{64}/.test(after);
    return !isEncrypted && !WHOLE_KEY.test(found) && found.length < NEARBY_CHARACTERS;
  }
  // An id is only the name of a key.
  if (/^A[KS]IA/.test(found)) return !AWS_SECRET_KEY.test(`${before} ${after}`);
  // Newsletters sign their tracking links.
  if (found.startsWith("eyJ")) return /https?:\/\/[^\s"'<>?#]*\/$/.test(before);
  return (
    after.startsWith("@") &&
    /^(\$\{?[A-Z_]+\}?$|%?\{|<.*>$|\[.*\]$|\*+$|(my|your|admin)?[_-]?pass(word)?\d*$)/i.test(found)
  );
}

export function holdsCredential(name: string, content: Buffer): boolean {
  // Credentials are ASCII. Without its zero bytes, UTF-16 shows them too.
  const text = content.toString("latin1").replaceAll("\0", "");
  for (const found of findSecrets(text)) if (!PAGE.test(name) || !isHarmless(found)) return true;
  return false;
}
