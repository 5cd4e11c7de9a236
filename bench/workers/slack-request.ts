import { isSignedBySlack } from "../../src/slack/api/signature.ts";

export interface Mention {
  channel: string;
  ts: string;
  text: string;
}

/** What both baselines do in front of their object: check the signature, store, acknowledge. */
export async function acknowledge(
  request: Request,
  secret: string,
  store: (mention: Mention) => Promise<unknown>,
): Promise<Response> {
  const body = Buffer.from(await request.arrayBuffer());
  if (!isSignedBySlack(request.headers, body, secret, Date.now())) return new Response(null, { status: 401 });
  const { type, channel, ts, text } = JSON.parse(body.toString()).event;
  if (type === "app_mention") await store({ channel, ts, text });
  return new Response(null);
}
