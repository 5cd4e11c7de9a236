import type { Passage } from "../content.ts";
import { comment, heading, placeName } from "./marks.ts";
import { type OfficeFile, partsOfType, type Relations } from "./office-file.ts";
import { shapeHandlers } from "./shapes.ts";
import { type Bullets, placeholderKey, readBullets } from "./slide-bullets.ts";
import { Writer } from "./writer.ts";
import { each, isTrue, withText } from "./xml.ts";

interface Deck {
  writer: Writer;
  authors: Map<string | undefined, string>;
  /** Layouts and masters by their parts. Many slides share each. */
  templates: Map<string | undefined, { bullets: Bullets; master: string | undefined }>;
}

async function templateOf({ writer: { file }, templates }: Deck, part: string | undefined) {
  const template = templates.get(part) ?? {
    bullets: await readBullets(file, part),
    master: part && partsOfType(await file.relations(part), "slideMaster")[0],
  };
  templates.set(part, template);
  return template;
}

async function writeSlide(deck: Deck, part: string, relations: Relations, number: number): Promise<void> {
  const { writer } = deck;
  const layout = await templateOf(deck, partsOfType(relations, "slideLayout")[0]);
  const master = await templateOf(deck, layout.master);
  let title = "";
  const shapes = await shapeHandlers(writer, relations, {
    bulletsOf(placeholder) {
      const isBody = /^(body|obj)$/.test(placeholder.type ?? "obj");
      return Object.assign(
        [],
        isBody && master.bullets.get("body"),
        layout.bullets.get(placeholderKey(placeholder)),
      );
    },
    finish({ type }, text) {
      if (title || (type !== "title" && type !== "ctrTitle")) return text;
      title = heading(1, text);
      return "";
    },
  });
  await writer.file.visit(part, {
    ...shapes,
    sld(element) {
      writer.place(placeName("slide", String(number), !isTrue(element.attributes.show ?? "1")));
      // Shapes are stored from back to front, so the title need not come first.
      writer.capture(element, (text) => {
        writer.line(title);
        writer.line(text);
      });
    },
  });
}

async function writeSpeakerNotes({ writer }: Deck, part: string): Promise<void> {
  const shapes = await shapeHandlers(writer, await writer.file.relations(part), {
    finish: ({ type = "body" }, text) => (type === "body" ? text : ""),
  });
  await writer.file.visit(part, {
    ...shapes,
    notes: (element) => writer.capture(element, (text) => writer.line(text && `[speaker notes] ${text}`)),
  });
}

async function writeComments({ writer, authors }: Deck, part: string): Promise<void> {
  await writer.file.visit(part, {
    // A comment holds its replies, and they come before its own text.
    ...each("cm reply", (element) =>
      writer.capture(element, (text) => {
        const [own = "", ...replies] = text.split("\n").reverse();
        writer.line(
          [comment(authors.get(element.attributes.authorId), own), ...replies.reverse()].join("\n"),
        );
      }),
    ),
    ...each("text t", (element) => withText(element, (text) => writer.write(text.replaceAll("\n", " ")))),
    p: () => writer.write(" "),
  });
}

export async function* readPowerPoint(file: OfficeFile): AsyncGenerator<Passage> {
  const main = await file.mainPart();
  const relations = await file.relations(main);
  const deck: Deck = { writer: new Writer(file), authors: new Map(), templates: new Map() };
  const slides: string[] = [];
  await file.visit(main, {
    sldId({ attributes, parent }) {
      // Sections list the slides again, by other ids.
      const part = parent?.parent?.name === "presentation" && relations.get(attributes.id ?? "")?.target;
      if (part) slides.push(file.keep(part));
    },
  });
  for (const part of ["commentAuthors", "authors"].flatMap((type) => partsOfType(relations, type))) {
    await file.visit(
      part,
      each("cmAuthor author", ({ attributes: { id, name } }) => deck.authors.set(id, file.keep(name))),
    );
  }
  for (const [index, part] of slides.entries()) {
    const own = await file.relations(part);
    await writeSlide(deck, part, own, index + 1);
    for (const notes of partsOfType(own, "notesSlide")) await writeSpeakerNotes(deck, notes);
    for (const comments of partsOfType(own, "comments")) await writeComments(deck, comments);
    yield* deck.writer.take();
  }
}
