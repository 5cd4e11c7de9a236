/** Stored previews hold these words, so they must not change. */
const WARNING = "People from another organisation can read";

/** The note with which a card says that its action reaches a shared channel. */
export function sharedChannelNote(label: string): string {
  return `${WARNING} ${label}.`;
}

export function warnsOfSharedChannel({ notes = [] }: { notes?: string[] }): boolean {
  return notes.some((note) => note.startsWith(WARNING));
}
