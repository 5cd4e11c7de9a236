import { LIMITS } from "../../core/limits.ts";
import { Refusal } from "../../core/refusal.ts";
import type { TeamContext } from "../../runtime/context.ts";
import { slackOf, unlessRefused } from "./client.ts";

/** The token goes to Slack's file host alone: a file's URL can point anywhere when the file is external. */
function isSlackFileHost(url: URL, apiUrl: URL): boolean {
  return url.origin === (apiUrl.hostname === "slack.com" ? "https://files.slack.com" : apiUrl.origin);
}

export async function downloadFile(team: TeamContext, id: string, signal: AbortSignal): Promise<Uint8Array> {
  const slack = slackOf(team);
  const denied = (why: string): Refusal =>
    new Refusal("forbidden", `I cannot access that attachment: ${why}.`);

  const file = (await unlessRefused(slack.files.info({ file: id })))?.file;
  const url = URL.parse(file?.url_private_download ?? file?.url_private ?? "");
  if (!file || !url) throw denied("it was deleted, or the app lacks the files:read scope");
  if (!isSlackFileHost(url, new URL(team.settings.OSKI_SLACK_API_URL)))
    throw denied("it is stored outside Slack");
  if ((file.size ?? 0) > LIMITS.fileBytes)
    throw new Refusal("too_large", "That attachment is over the limit of 25 MB.");

  const response = await fetch(url, {
    headers: { authorization: `Bearer ${slack.token}` },
    redirect: "manual",
    signal,
  });
  if (response.status !== 200) throw denied(`Slack answered ${response.status}`);
  const bytes = await response.bytes();
  // Slack answers a token that it does not accept with 200 and a sign-in page.
  const isPage = response.headers.get("content-type")?.startsWith("text/html");
  if (isPage && bytes.length !== file.size) throw denied("Slack answered with its sign-in page");
  return bytes;
}
