/** @jsxRuntime automatic @jsxImportSource hono/jsx */
import type { FC } from "hono/jsx";
import type { ToolView } from "../agent/tool-schemas.ts";
import { oneLine } from "../core/text.ts";
import { ask } from "../http/context.ts";
import { Press } from "./form.tsx";
import { Layout } from "./layout.tsx";
import { askForPage, definePage, numberOf, type PageContext } from "./page.ts";
import { Badge, Byline, Card, Facts, Item, List, Time } from "./parts.tsx";
import { Exact, reveal } from "./text.tsx";

const SOURCES = [
  { source: "built-in", title: "Built in", empty: "This deployment has none." },
  {
    source: "generated",
    title: "Generated",
    empty: "None yet. A tool that Oski writes appears here once an admin has approved its code.",
  },
  {
    source: "mcp",
    title: "From MCP servers",
    empty: "None yet. An admin connects a server from the command line.",
  },
];

const ToolBadge: FC<{ tool: ToolView }> = ({ tool: { state, level, scope } }) =>
  state === "live" ? <Badge tone="plain">{level ?? scope}</Badge> : <Badge tone="warn">{state}</Badge>;

export const toolsPage = definePage("/tools", {
  async show(c, feedback) {
    const { viewer, tools } = await askForPage(c, "listTools", {});
    return (
      <Layout
        viewer={viewer}
        section="/tools"
        feedback={feedback}
        lead="What Oski can do. Anything but reading passes the gate."
      >
        {SOURCES.map(({ source, title, empty }) => (
          <Card title={title}>
            <List
              items={tools
                .filter((tool) => tool.source === source)
                .map((tool) => (
                  <Item
                    title={tool.name}
                    href={`/tools/${encodeURIComponent(tool.name)}`}
                    parts={[oneLine(tool.description, 200), tool.why]}
                  >
                    <ToolBadge tool={tool} />
                  </Item>
                ))}
            >
              <p class="soft">{empty}</p>
            </List>
          </Card>
        ))}
      </Layout>
    );
  },
});

const nameOf = (c: PageContext): { name: string } => ({ name: c.req.param("name") ?? "" });

export const toolPage = definePage("/tools/:name", {
  async show(c, feedback) {
    const { viewer, ...tool } = await askForPage(c, "getTool", nameOf(c));
    const mayManage = viewer.isAdmin && tool.source === "generated";
    const current = String(tool.version);
    const versions = tool.versions.map(({ version, actionId, approvedAt }) => (
      <Item
        title={`Version ${version}`}
        href={`/approvals/${actionId}`}
        parts={[<Time at={approvedAt} viewer={viewer} />, version === tool.version && "current"]}
      >
        {mayManage && version !== tool.version && (
          <Press
            intent="use"
            version={current}
            values={{ to: version }}
            label="Use"
            of={`version ${version}`}
            class="small"
          />
        )}
      </Item>
    ));
    const lead = (
      <div class="row">
        <ToolBadge tool={tool} />
        <Byline parts={[tool.source, tool.why]} />
      </div>
    );
    return (
      <Layout viewer={viewer} section="/tools" title={tool.name} lead={lead} feedback={feedback}>
        <Card>
          <p class="prose">{reveal(tool.description)}</p>
          <Facts
            facts={{ Scope: tool.scope, Hosts: tool.hosts.join(", "), Secrets: tool.secrets.join(", ") }}
          />
          {mayManage && tool.state === "live" && (
            <Press intent="disable" label="Disable" class="small danger" />
          )}
          {mayManage && tool.state !== "live" && (
            <Press intent="enable" version={current} label="Enable" class="small" />
          )}
        </Card>
        {tool.code && (
          <Card title="Code">
            <Exact text={tool.code} />
          </Card>
        )}
        <Card title="Input">
          <Exact text={JSON.stringify(tool.inputSchema, null, 2)} />
        </Card>
        {versions.length > 0 && (
          <Card title="Approved versions">
            <List items={versions} />
          </Card>
        )}
      </Layout>
    );
  },
  forms: {
    async disable(c) {
      await ask(c, "disableTool", nameOf(c));
      return { done: "You disabled the tool." };
    },
    async enable(c) {
      const { version } = await ask(c, "enableTool", nameOf(c));
      return { done: `You enabled version ${version}.` };
    },
    async use(c, form) {
      const { version, state } = await ask(c, "rollBackTool", {
        ...nameOf(c),
        version: numberOf(form, "to"),
      });
      return {
        done: `You chose version ${version}${state === "live" ? "" : ", and the tool stayed disabled"}.`,
      };
    },
  },
});
