import type { Command } from "commander";
import { parseBaseUrl } from "../../client/transport.ts";
import { plural } from "../../core/text.ts";
import { findLocal } from "../../dev/local/state.ts";
import type { Check, DoctorView } from "../../features/doctor/finding.ts";
import { slackManifest } from "../../slack/api/manifest.ts";
import { contextOf, print } from "../context.ts";
import type { InitOptions } from "../deploy/init.ts";
import { EXIT } from "../exit-codes.ts";
import { isAt } from "../target.ts";

export function register(program: Command): void {
  const { connect, show } = contextOf(program);
  program.commandsGroup("Your deployment:");

  program
    .command("init")
    .description("make a project with its own instructions and tools")
    .argument("<dir>", "a new or empty folder")
    .option("--name <name>", "of the Worker, its database and its bucket (default: the folder's)")
    .option("--from <source>", "where npm gets Oski, such as a git URL (default: a copy in vendor/)")
    .action(async (dir: string, options: InitOptions) => {
      const { initProject } = await import("../deploy/init.ts");
      const name = await initProject(dir, options);
      show(
        { dir, name },
        `Made the project ${name} in ${dir}. Next, there:\n  npm install\n  npx oski deploy`,
      );
    });

  program
    .command("deploy")
    .description("install or upgrade Oski on Cloudflare")
    .option("--config <file>", "the project's configuration", "wrangler.toml")
    .option("--dry-run", "check the settings and build, without calling Cloudflare")
    .action(async ({ config, dryRun }: { config: string; dryRun?: boolean }) => {
      const [{ deploy }, { askSecret }] = await Promise.all([
        import("../deploy/deploy.ts"),
        import("../deploy/ask.ts"),
      ]);
      await deploy({
        config,
        isDryRun: dryRun,
        env: process.env,
        ask: process.stdin.isTTY ? askSecret : undefined,
      });
    });

  program
    .command("doctor")
    .description("check a running Oski, and say how to mend what fails")
    .action(async () => {
      const { examine, forLocal } = await import("../deploy/doctor.ts");
      const client = connect();
      const local = findLocal(process.env.OSKI_STATE_DIR);
      const found = await examine(client);
      const report = local && isAt(local, client.url) ? forLocal(found, local) : found;
      show(report, describeReport(report));
      if (!report.ok) process.exitCode = EXIT.failed;
    });

  program
    .command("manifest")
    .description("print the Slack app's manifest")
    .argument("<address>", "where Oski runs, such as https://oski.example.workers.dev")
    .option(
      "--guests",
      "for an Oski with OSKI_ALLOW_GUESTS: leave out the agent view, which guests cannot use",
    )
    .action((address: string, { guests = false }: { guests?: boolean }) =>
      print(JSON.stringify(slackManifest(parseBaseUrl(address), { OSKI_ALLOW_GUESTS: guests }), null, 2)),
    );

  program
    .command("build")
    .description("build the Worker in this folder (wrangler.toml runs this before every start and deploy)")
    .action(async () => {
      const { buildProject } = await import("../deploy/build.ts");
      const main = await buildProject(process.cwd());
      show({ main }, `Built ${main}.`);
    });

  program
    .command("index-tools")
    .description("register the files in a project's tools/ (every build does this)")
    .action(async () => {
      const { indexTools } = await import("../deploy/tool-index.ts");
      const files = indexTools(process.cwd());
      show({ files }, `Registered ${plural(files.length, "tool")}.`);
    });
}

function describeReport({ checks }: DoctorView): string {
  const describe = ({ name, state, detail, fix }: Check): string =>
    `${state.padEnd(8)}${name}: ${detail}${fix ? `\n${"Fix: ".padStart(13)}${fix}` : ""}`;
  return checks.map(describe).join("\n");
}
