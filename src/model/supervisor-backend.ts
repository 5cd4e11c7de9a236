import type { Settings } from "../core/settings.ts";

export type Backend =
  | { name: "anthropic"; model: string }
  | { name: "openai" | "ollama" | "generic"; model: string; baseUrl: string; apiKey: string | undefined };

export function chooseBackend(settings: Settings): Backend {
  const byKeys = settings.ANTHROPIC_API_KEY ? "anthropic" : settings.OPENAI_API_KEY ? "openai" : "ollama";
  const name = settings.AGENT_OS_SUPERVISOR ?? byKeys;
  const model = settings.AGENT_OS_MODEL;
  switch (name) {
    case "anthropic":
      return { name, model: model ?? settings.ANTHROPIC_MODEL_DEFAULT };
    case "openai":
      return {
        name,
        model: model ?? "gpt-4o-mini",
        baseUrl: settings.OPENAI_BASE_URL,
        apiKey: settings.OPENAI_API_KEY,
      };
    case "ollama":
      return { name, model: model ?? "llama3.2", baseUrl: settings.OLLAMA_URL, apiKey: undefined };
    case "generic":
      return {
        name,
        model: model ?? "",
        baseUrl: settings.AGENT_OS_BASE_URL ?? "",
        apiKey: settings.AGENT_OS_API_KEY,
      };
  }
}
