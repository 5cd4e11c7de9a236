import type { z } from "zod";
import type { Message, Reply, StoredMedia, ToolDefinition } from "../core/messages.ts";
import type { Usage } from "./prices.ts";

export interface ModelRequest {
  system: string;
  messages: Message[];
  maxOutputTokens: number;
  /** Given for a conversation, whose prefix is worth caching, and not for a call that stands alone. */
  tools?: ToolDefinition[];
  /** No tool may be called. */
  mustAnswer?: boolean;
  /** A quick answer in this shape, where a provider can enforce that. The prompt must ask for it too. */
  answerSchema?: z.ZodType;
  /** The messages' images and scans in base64, by key. */
  mediaData?: Map<string, string>;
  signal: AbortSignal;
  /** With it the reply is streamed, and it hears each piece of text. */
  onText?(text: string): void;
}

/**
 * What a provider implements. It throws `ModelError`, and never tries a failed call again: that is the queue's
 * job, since an SDK's retries would sleep on the team's turn and go unreserved.
 */
export interface Model {
  /** Only `callModel` calls it, within a reservation. The usage is undefined if the server reported none. */
  send(request: ModelRequest): Promise<{ reply: Reply; usage: Usage | undefined }>;
  /** Never less than the real count. */
  maxMediaTokens(media: StoredMedia): number;
  /** A closer bound on the prompt's tokens than its bytes are. */
  countTokens?(request: ModelRequest): Promise<number>;
  /** Costs nothing. Undefined if the server cannot say. */
  exists(): Promise<boolean | undefined>;
}
