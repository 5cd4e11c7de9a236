import { afterAll, beforeAll, inject, onTestFailed, onTestFinished } from "vitest";
import { type Build, buildWorker } from "./build.ts";
import { launchOski, type Oski, type OskiOptions } from "./harness.ts";

export * from "../../src/dev/stand-ins/index.ts";
export { announceBody } from "./announce-body.ts";
export { ADMIN_TOKEN, type Oski, SECRET_KEY } from "./harness.ts";
export { gate, until } from "./waiting.ts";

interface Options extends OskiOptions {
  /** Another Worker entry, from the project's root. For the clock and `idle`, model it on worker.ts. */
  entry?: string;
}

const builds = new Map<string, Promise<Build>>();

async function launch({ entry, ...options }: Options): Promise<Oski> {
  if (entry && !builds.has(entry)) builds.set(entry, buildWorker(inject("scratch"), entry));
  return launchOski(entry ? await builds.get(entry) : inject("build"), options);
}

async function finish(oski: Oski) {
  await oski.stop();
  if (oski.model.scriptErrors.length > 0) throw oski.model.scriptErrors[0];
}

function describeTrouble({ output, model, slack }: Oski) {
  return [
    "Oski's last output:",
    ...output.slice(-30),
    ...model.refusals.map((refusal) => `The model refused: ${refusal}`),
    ...slack.calls
      .filter(({ error }) => error)
      .slice(-10)
      .map(({ method, error }) => `Slack refused ${method}: ${error}`),
  ].join("\n");
}

/** An Oski that lasts until the end of the running test. */
export async function startOski(options: Options = {}): Promise<Oski> {
  const oski = await launch(options);
  onTestFinished(() => finish(oski));
  onTestFailed(() => console.error(describeTrouble(oski)));
  return oski;
}

/** One Oski for all the tests of a file or a `describe`. Call it outside a test, and use the result inside. */
export function shareOski(options: Options = {}): Oski {
  const shared = {};
  let oski: Oski | undefined;
  beforeAll(async () => {
    oski = await launch(options);
    Object.setPrototypeOf(shared, oski);
  });
  afterAll(() => oski && finish(oski));
  return shared as Oski;
}
