import { MAX_SOURCE_BYTES } from "./compile.ts";
import { EXAMPLE_TIME } from "./examples.ts";
import { SANDBOX_LIMITS as LIMITS } from "./types.ts";

/** For the prompt of the model that writes tools. */
export const AUTHORING_GUIDE = `A tool is one TypeScript file of at most ${MAX_SOURCE_BYTES} bytes, with no imports:

\`\`\`ts
export default {
  name: "order_status", // lower case, digits and single _
  description: "Gives the status of an order.",
  scope: "read", // "read" can only GET; "draft" and "live" may send other methods
  // irreversibility: "reversible", "external" or "irreversible", for a tool that changes something
  hosts: ["api.example.com"], // optional; exact hosts, https only
  secrets: [{ name: "SHOP_TOKEN", host: "api.example.com", header: "Authorization", prefix: "Bearer " }], // optional
  inputSchema: { type: "object", properties: { id: { type: "string" } }, required: ["id"] },
  async run(input: { id: string }, context) {
    const response = await context.fetch("https://api.example.com/orders/" + encodeURIComponent(input.id));
    if (!response.ok) throw new Error("The shop answered " + response.status);
    return { status: (await response.json()).status };
  },
};
\`\`\`

inputSchema may use type, description, properties, required, additionalProperties, items, anyOf (not at the top), enum, const, default, format, and bounds on numbers and lengths. No pattern or $ref. run gets the input exactly as it was written, so it must apply any default itself.

context has:
- fetch(url, { method, headers, body }?): url and body are strings, headers a plain object. The response has ok, status, headers.get(name), text() and json(). Secrets are added for you; the code never sees them.
- await files.read(path, { startLine, maxLines }?) gives { text, startLine, endLine, more }. A long file comes in parts: while more is not null, read on from endLine + 1, and join the parts with "\\n" unless more ends with "The last line goes on there." It throws for a missing file or an image.
- await files.list({ glob, modifiedSince }?) gives { files: [{ path, size, modifiedAt }], truncated }. modifiedAt is in ms since 1970; modifiedSince is the same, a Date or an ISO time.
- await files.search({ query, glob, maxResults }) gives { results: [{ path, line, text }], truncated }. query is a regular expression, as a string.
- now (a Date) and timezone (an IANA name).

The globals are those of plain ECMAScript: JSON, Math, Date, RegExp, Map, Set, Promise, BigInt, typed arrays, encodeURIComponent, decodeURIComponent and so on. console does nothing. There is no global fetch, URL, URLSearchParams, Intl, TextEncoder, btoa, crypto, setTimeout, Buffer or process. Nothing is kept between runs.

A run may use about a second of computation, ${LIMITS.memoryBytes} bytes of memory, ${LIMITS.wallMs} ms and ${LIMITS.requests} file calls and fetches, served one at a time, each answer at most ${LIMITS.responseBytes} bytes. Return JSON of at most ${LIMITS.outputBytes} bytes, or throw an Error that says what went wrong.

An example is { input, expected, responses?, files? }; the result must equal expected exactly. Examples run with no network, at ${EXAMPLE_TIME} in UTC. responses is [{ url, method?, status?, headers?, body? }], matched by method and whole URL. files holds what the file functions return: { read?: { [path]: result }, search?: { [query]: result }, list?: result }.`;
