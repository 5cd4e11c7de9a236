import { usableServerTools } from "../features/connections/store.ts";
import { liveTools } from "../features/generated-tools/store.ts";
import type { TeamContext } from "../runtime/context.ts";
import type { ToolDefinition } from "./tool.ts";

/** A result stays in the conversation, and is paid for on every later turn. The best match is always given. */
const MAX_MATCHES = 5;
const MAX_CHARACTERS = 12_000;

/** Enough for "issues" to find `create_issue`. */
function stem(word: string): string {
  return word.toLowerCase().replace(/ies$/, "y").replace(/s$/, "");
}

/** Ranks the generated tools and those of servers. A tool's exact name gives that tool alone. */
export async function searchTools(
  team: TeamContext,
  query: string,
): Promise<{ matches: ToolDefinition[]; total: number }> {
  const tools = [
    ...liveTools(team).map(({ manifest }) => manifest),
    ...usableServerTools(team).map(({ name, definition }) => ({ ...definition, name })),
  ].map(({ name, description = "", inputSchema }) => ({ name, description, inputSchema }));
  const named = tools.find(({ name }) => name === query.trim());
  if (named) return { matches: [named], total: 1 };

  const { default: MiniSearch } = await import("minisearch");
  const index = new MiniSearch({ fields: ["name", "description"], processTerm: stem });
  index.addAll(
    tools.map(({ name, description }, id) => ({
      id,
      name: name.replace(/(?<=[a-z])(?=[A-Z])/g, " "),
      description,
    })),
  );
  const hits = index.search(query.trim() || MiniSearch.wildcard, {
    boost: { name: 3 },
    prefix: (term) => term.length > 2,
  });
  let room = MAX_CHARACTERS;
  const matches = hits
    .slice(0, MAX_MATCHES)
    .flatMap(({ id }) => tools[id] ?? [])
    .filter((tool, rank) => {
      room -= JSON.stringify(tool).length;
      return rank === 0 || room >= 0;
    });
  return { matches, total: hits.length };
}
