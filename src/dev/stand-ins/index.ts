export { type ModelRequest, type ModelStandIn, startModel } from "./model/anthropic.ts";
export { type OpenAiStandIn, startOpenAi } from "./model/openai.ts";
export {
  callTool,
  callTools,
  dropConnection,
  failMidStream,
  httpError,
  inTurns,
  type Reply,
  say,
  stopWith,
  verdict,
} from "./model/script.ts";
export { buttonsOf, notifiedBy, pingsOf, visibleText } from "./slack/reading.ts";
export { type SlackStandIn, type SlackWorkspace, startSlack } from "./slack/slack.ts";
export type { Message } from "./slack/workspace.ts";
