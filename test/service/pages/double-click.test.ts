import { describe, expect, test } from "vitest";
import { ADMIN_TOKEN, shareOski } from "../../support/index.ts";
import { faultsOf, hasChromium, PHONE, shareBrowser } from "./browser.ts";
import { loginLink, signIn } from "./visitor.ts";

describe.skipIf(!hasChromium)("in Chromium", () => {
  const oski = shareOski();
  const openTab = shareBrowser();
  const read = async (path) => (await oski.api("GET", path)).body;

  async function open(path: string) {
    const { page } = await openTab(oski.url, PHONE);
    await page.goto(await loginLink(oski, "UADMIN"));
    await page.getByRole("button", { name: "Continue" }).click();
    await page.waitForURL("/");
    await page.goto(path);
    return page;
  }

  test("a removal leaves no button under the pointer, none takes a click at first, and Undo works", async () => {
    const member = await signIn(oski, "UMEMBER");
    for (const word of ["brief", "kind", "exact", "early"])
      await member.post("/rules", { intent: "learn", rule: `Be ${word}.` });
    const page = await open("/rules");
    const forget = page.getByRole("button", { name: "Forget rule 3" });
    const { x, y, width, height } = await forget.boundingBox();
    await forget.click();
    await page.getByRole("status").waitFor();
    const underPointer = ([left, top]) =>
      document.elementFromPoint(left, top).closest("button, [role]")?.role;
    await page.evaluate(() => document.getAnimations().map((animation) => animation.finish()).length);
    expect(await page.evaluate(underPointer, [x + width / 2, y + height / 2])).toBe("status");

    // The page is wound back to half a second after it appeared, however slow the machine is.
    const reachable = await page.evaluate(() => {
      const main = document.querySelector("main");
      document.body.append(main.parentElement);
      for (const animation of document.getAnimations()) animation.currentTime = 500;
      return [...main.querySelectorAll("button")].map((button) => getComputedStyle(button).pointerEvents);
    });
    expect(reachable).toEqual(["none", "none", "none", "none", "none"]);
    expect(await faultsOf(page)).toEqual([]);

    await page.getByRole("button", { name: "Undo" }).click();
    await page.getByText("You restored rule 3").waitFor();
    await page.reload();
    expect(await page.getByRole("status").count()).toBe(0);
    expect((await read("/rules")).rules).toHaveLength(4);
  });

  test("a reload of a new key's page shows the same key", async () => {
    const page = await open("/keys");
    await page.getByLabel("Name of a new key").fill("deploy-bot");
    await page.getByRole("button", { name: "Create key" }).click();
    const key = await page.locator("pre").innerText();
    await page.reload();
    expect(await page.locator("pre").innerText()).toBe(key);
    expect((await read("/keys")).keys).toHaveLength(1);
  });

  test("a question outlives its sign-in, and is sent after signing in from another tab", async () => {
    const { page } = await openTab(oski.url, PHONE);
    const enter = async (tab) => {
      await tab.getByLabel("Admin token").fill(ADMIN_TOKEN);
      await tab.getByRole("button").click();
      await tab.waitForURL("/");
    };
    await page.goto("/");
    await enter(page);
    await page.getByLabel("Ask Oski").fill("What is left?");
    await page.context().clearCookies();
    await page.getByRole("button", { name: "Ask" }).click();
    expect(await page.getByRole("textbox", { name: "Text" }).inputValue()).toBe("What is left?");
    expect(await faultsOf(page)).toEqual([]);

    const [tab] = await Promise.all([page.waitForEvent("popup"), page.getByText("Sign in again").click()]);
    await enter(tab);
    await page.getByRole("button", { name: "Send again" }).click();
    await page.waitForURL(/\/tasks\/t_/);
  });
});
