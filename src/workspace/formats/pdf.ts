import { getDocumentProxy } from "unpdf";
import { messageOf, Refusal } from "../../core/refusal.ts";
import { requireTextSize } from "../limits.ts";
import type { Pacer } from "../pacer.ts";
import {
  type Content,
  type Media,
  PAGE_TOKENS,
  type Pages,
  type Passage,
  type ShownPages,
} from "./content.ts";
import type { Pdf } from "./pdf-drawing.ts";
import { type Page, readPage } from "./pdf-page.ts";
import { requireUnpackable } from "./pdf-streams.ts";

const MAX_PAGES = 2000;
// Well inside the API's limits, since pages are sent again with each later call of their task.
const MAX_SHOWN_PAGES = 20;
const MAX_SHOWN_BYTES = 10 * 2 ** 20;
/** A page's drawing takes many times the memory of its stream. */
const MAX_DRAWN_BYTES = 2 * 2 ** 20;
const NAMED_RANGES = 8;

function refuse(cause: unknown): never {
  const message =
    cause instanceof Error && cause.name === "PasswordException"
      ? "This PDF is encrypted. Upload a copy without the password."
      : `This PDF is damaged (${messageOf(cause)}). Export it again.`;
  throw new Refusal("invalid_input", message, { cause });
}

/** Such as "pages 2, 5-9". */
function namePages(numbers: number[]): string {
  const ranges: number[][] = [];
  for (const number of numbers) {
    const last = ranges.at(-1);
    if (last?.at(-1) === number - 1) last[1] = number;
    else ranges.push([number]);
  }
  const named = ranges.slice(0, NAMED_RANGES).map((range) => range.join("-"));
  return `${numbers.length > 1 ? "pages" : "page"} ${named.join(", ")}${ranges.length > NAMED_RANGES ? " and more" : ""}`;
}

class PdfPages implements Pages {
  readonly #pdf: Pdf;
  readonly #pacer: Pacer;
  readonly #mayDraw: boolean;
  /** Those met so far, by place. */
  readonly #doubtful = new Map<string, number>();

  constructor(pdf: Pdf, pacer: Pacer, mayDraw: boolean) {
    this.#pdf = pdf;
    this.#pacer = pacer;
    this.#mayDraw = mayDraw;
  }

  async *passages(): AsyncGenerator<Passage> {
    let characters = 0;
    for (let number = 1; number <= this.#pdf.numPages; number++) {
      const { text, place, isDoubtful } = await this.#read(number);
      if (isDoubtful) this.#doubtful.set(place, number);
      characters += text.length;
      requireTextSize(characters);
      yield { text, place };
    }
  }

  doubtfulAmong(places: string[]): number[] {
    return places.flatMap((place) => this.#doubtful.get(place) ?? []);
  }

  async warning(): Promise<string | null> {
    const doubtful = [...this.#doubtful.values()];
    const { info } = await this.#pdf.getMetadata().catch(refuse);
    const attached = (await this.#pdf.getAttachments().catch(refuse))?.size;
    const warnings = [
      doubtful.length > 0 &&
        `The text of ${namePages(doubtful)} is missing or doubtful, as with a scan, handwriting or struck text. Search finds only the text that is there; reading shows the model the pages themselves.`,
      Object(info).IsXFAPresent &&
        !Object(info).IsAcroFormPresent &&
        "This is an XFA form, whose fields cannot be read. Print it to a new PDF.",
      attached && "The files that are attached to this PDF are not read. Upload them on their own.",
    ];
    return warnings.filter(Boolean).join(" ") || null;
  }

  async show(wanted: number[]): Promise<ShownPages> {
    const count = this.#pdf.numPages;
    const all = [...new Set(wanted)].sort((a, b) => a - b);
    if (all.some((number) => number > count)) {
      throw new Refusal("invalid_input", `The last page of this PDF is ${count}.`);
    }
    const unseen = (reason: string): ShownPages => ({
      note: `You cannot be shown ${namePages(all)}, since ${reason}. Say so if your answer may depend on what the text leaves out.`,
    });
    // The providers refuse an encrypted file, even one that opens without a password.
    if (await this.#pdf.getPermissions()) return unseen("the PDF is protected");
    for (
      let shown = all.slice(0, MAX_SHOWN_PAGES);
      shown.length > 0;
      shown = shown.slice(0, shown.length >> 1)
    ) {
      const includePages = shown.map((number) => number - 1);
      const bytes = await (shown.length === count
        ? this.#pdf.getData()
        : this.#pdf.extractPages([{ document: null, includePages }]));
      if (!bytes) return unseen("the PDF is damaged");
      if (bytes.length > MAX_SHOWN_BYTES) continue;
      let text = "";
      for (const number of shown) text += `[page ${number}]\n${(await this.#read(number)).text}\n`;
      const rest = all.slice(shown.length);
      const more = rest.length > 0 ? ` To see ${namePages(rest)}, ask with \`pages\`.` : "";
      const media: Media = {
        kind: "media",
        mediaType: "application/pdf",
        bytes,
        maxTokens: shown.length * PAGE_TOKENS,
      };
      return {
        media,
        text,
        note: `Where a model can see it, a PDF follows that holds ${namePages(shown)} of ${count}.${more}`,
      };
    }
    return unseen("a page is too large");
  }

  async #read(number: number): Promise<Page> {
    await this.#pacer.pause();
    return readPage(this.#pdf, number, this.#mayDraw).catch(refuse);
  }
}

export async function withPdf<T>(
  bytes: Uint8Array,
  pacer: Pacer,
  use: (content: Content) => Promise<T>,
): Promise<T> {
  const largestBytes = await requireUnpackable(bytes, pacer);
  const options = { verbosity: 0, maxImageSize: 0, disableFontFace: true };
  // PDF.js takes the buffer away from its caller, so it gets a copy.
  const pdf = await getDocumentProxy(new Uint8Array(bytes), options).catch(refuse);
  try {
    if (pdf.numPages > MAX_PAGES) {
      throw new Refusal("too_large", `A PDF may have at most ${MAX_PAGES} pages. Split this one.`);
    }
    const pages = new PdfPages(pdf, pacer, largestBytes <= MAX_DRAWN_BYTES);
    return await use({ kind: "text", passages: pages.passages(), pages });
  } finally {
    await pdf.loadingTask.destroy();
  }
}
