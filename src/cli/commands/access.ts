import type { Command } from "commander";
import type { FolderAccess } from "../../client/types.ts";
import { contextOf, listing, note } from "../context.ts";

const more = (value: string, earlier: string[] = []): string[] => [...earlier, value];
const readersOf = ({ names }: FolderAccess): string => Object.values(names).join(", ");

export function register(program: Command): void {
  const { connect, show } = contextOf(program);
  const access = program.command("access").description("say who may read a folder");

  access
    .command("list", { isDefault: true })
    .description("list the restricted folders")
    .action(async () => {
      const folders = await connect().files.access();
      const rows = folders.map((each) => [each.folder, readersOf(each)]);
      show({ folders }, listing(["FOLDER", "READERS"], rows, "No folder is restricted."));
    });

  access
    .command("set")
    .description("restrict a folder, replacing its list of readers")
    .argument("<folder>", "from the top of the team's files")
    .option("--user <person>", "a name or a member ID; may be repeated", more)
    .option("--group <group>", "a user group's handle or ID; may be repeated", more)
    .option("--channel <channel>", "a channel whose members may read it; may be repeated", more)
    .action(async (folder: string, { user, group, channel }: Record<string, string[] | undefined>) => {
      const set = await connect().files.restrict(folder, { users: user, groups: group, channels: channel });
      if (set.warning) note(set.warning);
      show(set, `${set.folder} is restricted to ${readersOf(set)}.`);
    });

  access
    .command("remove")
    .description("take a folder's restriction away")
    .argument("<folder>", "as `oski access` lists it")
    .action(async (folder: string) => {
      const lifted = await connect().files.unrestrict(folder);
      show(lifted, `${lifted.folder} has no restriction of its own now.`);
    });
}
