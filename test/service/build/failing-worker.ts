import { DurableObject } from "cloudflare:workers";

export class Team extends DurableObject {
  async fail() {
    await import("./loaded-late.ts").then(({ failLate }) => failLate()).catch(console.error);
    return "logged";
  }
}

export default { fetch: async (_request, env) => new Response(await env.TEAM.getByName("home").fail()) };
