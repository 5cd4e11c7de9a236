import { approvalPath } from "../../gate/view.ts";
import { readReference } from "../../slack/bot/card-view.ts";
import type { Feature } from "../feature.ts";
import { dropOldFormResults } from "./form-once.ts";
import { offerLoginLink, signInOperations } from "./link.ts";
import * as tables from "./tables.ts";

export const signIn = {
  operations: signInOperations,
  tables,
  prune: dropOldFormResults,
  help: "`login` for the console",
  commands: {
    login: {
      says: "yes",
      run: async ({ team, actor }) => ({ text: await offerLoginLink(team, actor, "/"), isPrivate: true }),
    },
  },
  buttons: {
    open_page: ({ team, actor, value }) =>
      offerLoginLink(team, actor, approvalPath(readReference(value).actionId)),
    open_console: ({ team, actor }) => offerLoginLink(team, actor, "/"),
  },
} satisfies Feature;
