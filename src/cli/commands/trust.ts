import type { Command } from "commander";
import type { Level, TrustView } from "../../client/types.ts";
import { OPERATOR, OSKI } from "../../core/actor.ts";
import { contextOf, note } from "../context.ts";
import { parseLevel } from "../levels.ts";
import { describeTrust } from "../views.ts";

interface Flags {
  caller?: string;
}

export function register(program: Command): void {
  const { connect, show } = contextOf(program);
  const showRecord = (record: TrustView): void => show(record, describeTrust([record]));
  const onCategory = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .argument("<category>")
      .option("--caller <name>", "oski or a key's name, if several use the category");
  program.commandsGroup("Trust:");

  program
    .command("trust")
    .description("show each category's record")
    .action(async () => {
      const trust = await connect().team.trust();
      show({ trust }, describeTrust(trust));
    });

  onCategory("grant", "let a category run unattended").action(async (category: string, { caller }: Flags) => {
    const { team } = connect();
    const record = await team.grant(category, caller);
    showRecord(record);
    if (caller === undefined || [OSKI, OPERATOR.name].includes(record.caller)) return;
    if ((await team.keys()).some(({ name, revokedAt }) => name === record.caller && !revokedAt)) return;
    note(`warning: no key is named ${record.caller}. \`oski keys list\` shows the names.`, "yellow");
  });

  onCategory("revoke", "take a grant back").action(async (category: string, { caller }: Flags) =>
    showRecord(await connect().team.revoke(category, caller)),
  );

  onCategory("floor", "set the lowest level of a category's actions")
    .argument("<level>", "reversible, external or irreversible", parseLevel)
    .action(async (category: string, level: Level, { caller }: Flags) =>
      showRecord(await connect().team.floor(category, level, caller)),
    );

  program
    .command("pause")
    .description("hold every action for a person")
    .action(async () => {
      await connect().team.pause();
      show(
        { paused: true },
        "Paused: every action waits for a person until `oski resume`. What a person approved goes on, schedules included.",
      );
    });

  program
    .command("resume")
    .description("end a pause")
    .action(async () => {
      await connect().team.resume();
      show({ paused: false }, "Resumed: earned and granted categories run unattended again.");
    });
}
