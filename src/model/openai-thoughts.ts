const [OPEN, CLOSE] = ["<think>", "</think>"];

/** Some servers put the opening tag in the prompt. Only the closing one then tells that the text so far was thought. */
export function withoutUnopenedThoughts(text: string): string {
  const end = /<\/think>(\n\s*|$)/.exec(text);
  return end && !text.slice(0, end.index).includes(OPEN) ? text.slice(end.index + end[0].length) : text;
}

/** Local reasoning models open their text with their thoughts, which are no part of the answer. */
export class ThoughtFilter {
  #state: "opening" | "thinking" | "after_thoughts" | "answering" = "opening";
  #held = "";

  /** Takes the next piece of text, and gives what can be shown by now. */
  pass(piece: string): string {
    this.#held += piece;
    if (this.#state === "opening") {
      const start = this.#held.trimStart();
      if (OPEN.startsWith(start)) return "";
      this.#state = start.startsWith(OPEN) ? "thinking" : "answering";
    }
    if (this.#state === "thinking") {
      const end = this.#held.indexOf(CLOSE);
      this.#held = this.#held.slice(end === -1 ? -CLOSE.length : end + CLOSE.length);
      if (end === -1) return "";
      this.#state = "after_thoughts";
    }
    const text = this.#state === "answering" ? this.#held : this.#held.trimStart();
    if (text) this.#state = "answering";
    this.#held = "";
    return text;
  }

  /** At the end: what was held back because it might have begun a tag. */
  rest(): string {
    return this.#state === "opening" ? this.#held : "";
  }
}
