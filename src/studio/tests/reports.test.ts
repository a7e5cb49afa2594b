// The pages that `--html` writes.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { pathToFileURL } from "node:url";
import { DATA_ZIP, desk, download, LEVEL, pictureOf, screens, sees, shell, TRAPPED_LEVEL, visit } from "./support.ts";

function report(t: TestContext, command: string, place = "") {
  assert.match(shell(`v6hit ${command} --html report.html`).stderr, /Wrote report.html/);
  return visit(t, pathToFileURL(join(desk, "report.html")).href + place);
}

test("a diff opens on the pixel to blame, and its address follows the frame", async (t) => {
  const page = await report(t, "diff example:hidden-halo");
  await sees(page, "Frame 39 of 52: R");
  await sees(page, "exactly the visible pixels kill");
  await page.getByRole("slider", { name: "Frame" }).fill("7");
  await page.getByRole("checkbox", { name: "Zoom" }).check();
  await page.waitForURL(/#item=1&frame=7&zoom$/);
  const linked = await visit(t, page.url());
  await sees(linked, "Frame 7 of 52: RF");
  assert.equal(await pictureOf(screens(linked).first()), await pictureOf(screens(page).first()));
});

test("any frame of a long run is where the command line has it", async (t) => {
  const run = `example:hidden-halo --on 2.4 --keep-going --inputs "${"9R 4L 1F ".repeat(30)}"`;
  const rows = shell(`v6hit run ${run} --format csv`).stdout.split("\n");
  const page = await report(t, `diff ${run}`);
  for (const frame of [420, 127, 128, 129, 300]) {
    await page.getByRole("slider", { name: "Frame" }).fill(String(frame));
    await sees(page, `Frame ${frame} of`);
    assert.match(
      await page.locator(".place").innerText(),
      new RegExp(`player at ${rows[frame]?.split(",").slice(3, 5)}$`),
    );
  }
});

test("an audit's map is one stop for the Tab key, and names stay text", async (t) => {
  const name = "</script><img src=x onerror=alert(1)>";
  writeFileSync(
    join(desk, "a.vvvvvv"),
    LEVEL.toString().replace(/<Title>[^<]*/, `<Title>${name.replaceAll("<", "&lt;")}`),
  );
  writeFileSync(join(desk, "data.zip"), DATA_ZIP);
  const page = await report(t, "audit a.vvvvvv --sprites data.zip", "#room=1,0");
  await sees(page.getByRole("heading"), /^Room 1,0/);
  await page.getByRole("application", { name: "Map" }).press("ArrowLeft");
  await sees(page.getByRole("heading"), /^Room 0,0/);
  assert.equal(await page.getByRole("heading", { level: 1 }).innerText(), name);
  assert.equal(await page.locator("img").count(), 0);
  assert.ok((await page.locator("button, input, a, [tabindex]").count()) < 20);
});

test("a survey shows each version's route, and says which rooms it left out", async (t) => {
  writeFileSync(join(desk, "a.vvvvvv"), LEVEL);
  const partial = await report(
    t,
    "survey a.vvvvvv --sprites example:spritesheets --room 0,0 --max-frames 5",
    "#room=1,0",
  );
  await sees(partial, "This room was not surveyed.");

  const page = await report(t, "survey example:hidden-halo --on 2.0,2.2");
  await sees(page, /^died on frame/);
  await page.getByRole("button", { name: "The route for 2.0" }).click();
  await page.getByText(/^died on frame/).waitFor({ state: "detached" });
  await sees(page, /v6hit diff .* --velocity/);
});

test("a playtest's page plays a finding, and gives its strat", async (t) => {
  writeFileSync(join(desk, "trap.vvvvvv"), TRAPPED_LEVEL);
  const page = await report(t, "playtest trap.vvvvvv --sprites example:spritesheets");
  await page.getByRole("option", { name: "Death loop" }).click();
  await sees(page, "Pause");
  assert.match(shell(`v6hit diff ${await download(page, "Download the strat")}`).stdout, /a death loop/);
});
