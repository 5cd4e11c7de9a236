import { callTool, inTurns, type ModelRequest, visibleText } from "../../stand-ins/index.ts";
import { check, hasButton, type Scene } from "../stage.ts";
import { narrate } from "../transcript.ts";

const SOURCE = `export default {
  name: "yearly_cost",
  description: "Adds up a year of a vendor list's monthly costs.",
  scope: "read",
  inputSchema: { type: "object", properties: { path: { type: "string" } } },
  async run({ path }, { files }) {
    const { text } = await files.read(path);
    const rows = text.trim().split("\\n").slice(1).map((row) => row.split(","));
    return { usd: rows.reduce((sum, row) => sum + 12 * Number(row[2]), 0) };
  },
};`;

const EXAMPLE = {
  input: { path: "a.csv" },
  expected: { usd: 60 },
  files: { read: { "a.csv": { text: "vendor,owner,usd_per_month\na,b,5" } } },
};

export const newTool: Scene = {
  title: "Oski lacks a tool, and writes one",
  settings: { OSKI_ENABLE_CODEGEN: "true" },
  async play({ slack, model, oski, show, click, replyTo, answerTo }) {
    const spec = "Input: the path of a CSV with usd_per_month third. Result: {usd}, the total for a year.";
    model.oneShot = () => `\`\`\`ts\n${SOURCE}\n\`\`\`\n\`\`\`json\n${JSON.stringify([EXAMPLE])}\n\`\`\``;
    model.script = inTurns<ModelRequest>(
      callTool("find_tools", { query: "yearly vendor cost" }),
      callTool("generate_tool", { name: "yearly_cost", spec }),
      callTool("call_tool", { name: "yearly_cost", input: { path: "finance/vendors.csv" } }),
      ({ toolResults }) => `The vendors cost $${toolResults[0]?.text.match(/"usd":(\d+)/)?.[1]} a year.`,
    );
    const request = show(
      await slack.mention("Get yourself a tool that adds up a year of finance/vendors.csv, and run it."),
    );
    const card = await replyTo(request, "the review of a new tool", hasButton("Approve"));
    narrate("No tool fits, so Oski has written one and tested it in the sandbox. It cannot run yet.");
    show(card);
    const isInstalled = async (): Promise<boolean> => {
      const { tools } = await oski.call("GET /tools");
      return tools.some(({ source }) => source === "generated");
    };
    check(!(await isInstalled()), "the tool is inert before its review");

    await click(card, "Approve", "UADMIN");
    const answer = show(await answerTo(request));
    check(await isInstalled(), "the tool is live, with no deploy");
    check(/21,?408/.test(visibleText(answer)), "the answer has the total");
  },
};
