import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import {
  choose,
  clickRoom,
  DATA_ZIP,
  drop,
  EXAMPLE,
  eventually,
  hasValue,
  inputsOf,
  pictureOf,
  press,
  screens,
  sees,
  shell,
  sourceZip,
  TRAPPED_LEVEL,
  visit,
} from "./support.ts";

const number = (page: Page, name: string) => page.getByRole("spinbutton", { name });

test("typed inputs are replayed, a mistake is named, and undo goes back", async (t) => {
  const page = await visit(t);
  await inputsOf(page).fill("20R");
  await sees(page, "by spikes");
  await inputsOf(page).pressSequentially(" 3J");
  await sees(page, "line 1: `3J` is not a run");
  while (await page.getByRole("button", { name: "Undo" }).isEnabled()) {
    await page.keyboard.press("Control+z");
    await page.waitForTimeout(100);
  }
  await hasValue(inputsOf(page), EXAMPLE);
  await press(page, "Redo");
  await hasValue(inputsOf(page), /^20R/);
});

test("a room is picked by name or on the map, and a click places the player", async (t) => {
  const page = await visit(t);
  await clickRoom(page, 180, 184);
  await sees(page, "player at 168,177");
  await drop(page, { "VVVVVV-master.zip": sourceZip() });
  await page.getByRole("combobox", { name: "Room" }).fill("doorst");
  await page.keyboard.press("Enter");
  await sees(page, '"Doorstep" · player at');
  await hasValue(number(page, "y"), "177");
  await page.getByRole("application", { name: "Map" }).press("ArrowRight");
  await page.locator(".place", { hasText: "Doorstep" }).first().waitFor({ state: "detached" });
  await page
    .locator(".grid")
    .first()
    .click({ position: { x: 3, y: 3 } });
  await sees(page, /^Room 0,0 /);
});

test("the timeline is edited with the pointer and with keys", async (t) => {
  const page = await visit(t);
  await inputsOf(page).fill("10");
  await sees(page, "Frame 10 of 10");
  const timeline = page.getByRole("application", { name: "Timeline" });
  const { x, y } = (await timeline.boundingBox()) ?? assert.fail();
  const frame = (number: number) => x + 48 + 14 * number - 7;
  await page.mouse.move(frame(3), y + 50);
  await page.mouse.down();
  await page.mouse.move(frame(6), y + 50, { steps: 2 });
  await page.mouse.up();
  await hasValue(inputsOf(page), "2 4R 4");
  for (const key of ["f", "+", "Home", "Delete"]) await timeline.press(key);
  await hasValue(inputsOf(page), "1 3R 2RF 4");
  for (const inputs of ["2 3R 2RF 4", "2 3R 1RF 4", "2 4R 4"]) {
    await press(page, "Undo");
    await hasValue(inputsOf(page), inputs);
  }
  await press(page, "Undo");
  await hasValue(inputsOf(page), "10");
});

test("keys that come faster than the page draws edit the frame that was chosen last", async (t) => {
  const page = await visit(t);
  await inputsOf(page).fill("1L 4R");
  await sees(page, "Frame 5 of 5");
  const atOnce = (...keys: string[]) =>
    page.getByRole("application", { name: "Timeline" }).evaluate((timeline, keys) => {
      for (const key of keys) timeline.dispatchEvent(new KeyboardEvent("keydown", { key }));
    }, keys);
  await atOnce("Home", "f");
  await hasValue(inputsOf(page), "1LF 4R");
  await sees(page, "Frame 1 of 5");
  await atOnce("ArrowRight", "+", "Home");
  await sees(page, "Frame 0 of 6");
  await atOnce("Delete");
  await hasValue(inputsOf(page), "5R");
});

test("playing with the keyboard writes the inputs", async (t) => {
  const page = await visit(t);
  await press(page, "Play it yourself");
  await page.keyboard.press("Space");
  await hasValue(inputsOf(page), /^\d+F \d+$/);
  await page.keyboard.down("ArrowRight");
  await hasValue(inputsOf(page), /^\d+F \d+ \d+R$/);
  await page.keyboard.press("Escape");
  const recorded = await inputsOf(page).inputValue();
  await page.waitForTimeout(200);
  assert.equal(await inputsOf(page).inputValue(), recorded);
  await choose(page, "My strats", "hidden-halo");
  await hasValue(inputsOf(page), EXAMPLE);
});

test("the pixel to blame is magnified, with the hidden pixels shown on the version that counts them", async (t) => {
  const page = await visit(t);
  await press(page, "Zoom to the pixel");
  await sees(page, "Frame 39 of 52");
  const colourAt = (index: number, dx: number, dy: number) =>
    screens(page)
      .nth(index)
      .evaluate(
        (canvas: HTMLCanvasElement, [dx = 0, dy = 0]) => {
          const pixel = canvas.width / 64;
          return String(canvas.getContext("2d")?.getImageData((32.5 + dx) * pixel, (24.5 + dy) * pixel, 1, 1).data);
        },
        [dx, dy],
      );
  await eventually(async () =>
    assert.deepEqual([await colourAt(0, 0, 0), await colourAt(1, 0, 0)], ["255,255,255,255", "86,180,233,255"]),
  );
  assert.notEqual(await colourAt(0, 4, 0), "0,0,0,255");
  assert.equal(await colourAt(1, 4, 0), "0,0,0,255");

  const before = await pictureOf(screens(page).nth(1));
  await page.keyboard.press(".");
  await sees(page, "Frame 40 of 52");
  assert.notEqual(await pictureOf(screens(page).nth(1)), before);
  await page.keyboard.press("g");
  await sees(page.locator(".screens"), "Every version");
  assert.equal(await screens(page).count(), 1);
});

test("versions are chosen, and amask is explained", async (t) => {
  const page = await visit(t);
  await page.getByRole("checkbox", { name: "amask" }).check();
  await sees(page, "exactly the visible pixels kill");
  for (const name of ["2.0", "2.1"]) {
    await page.getByRole("checkbox", { name, exact: true }).uncheck();
    await page.locator("figcaption", { hasText: name }).waitFor({ state: "detached" });
  }
  await sees(page, "Every version plays the same");
});

test("each press's window is the command line's", async (t) => {
  const page = await visit(t);
  await page.getByRole("checkbox", { name: "Press windows" }).check();
  await sees(page, "On 2.0, 2.1 it fails as it stands");
  const { results } = JSON.parse(shell("v6hit window example:hidden-halo --on 2.4 --format json").stdout);
  const rows = await page.locator("tr:has(td)").allInnerTexts();
  assert.equal(rows.length, results[0].changes.length);
  for (const [index, { frame, before, after }] of results[0].changes.entries()) {
    assert.match(rows[index] ?? "", new RegExp(`^${frame}\t.*\t-${before}\\D? \\+${after}`));
  }
});

test("the Tab key reaches every control, and each shows its focus", async (t) => {
  const page = await visit(t);
  await press(page, "Go to frame 39");
  const controls = page
    .locator("button:enabled:not([tabindex='-1']), input, select, textarea, summary, [tabindex='0']")
    .filter({ visible: true });
  await controls.first().focus();
  const count = await controls.count();
  for (let index = 1; index < count; index++) {
    await page.keyboard.press("Tab");
    const outline = await controls
      .nth(index)
      .evaluate(
        (control) => control.matches(":focus") && getComputedStyle(control.closest(".chip") ?? control).outlineStyle,
      );
    assert.equal(outline, "solid", await controls.nth(index).evaluate((control) => control.outerHTML));
  }
  assert.ok(count > 25);
});

test("a script's deeds are listed, a text box is shown waiting, and a checkpoint is a start", async (t) => {
  const page = await visit(t);
  const box =
    '<edentity x="20" y="0" t="19" p1="2" p2="30">talk</edentity></edEntities><script>talk:|sad()|say(1)|Hello|</script>';
  await drop(page, { "talk.vvvvvv": TRAPPED_LEVEL.replace("</edEntities>", box), "data.zip": DATA_ZIP });
  await inputsOf(page).fill("60R");
  await sees(page, "A text box waits for the flip key");
  await page.getByText("What scripts and the story do").click();
  const events = page.getByRole("listbox", { name: "Events" });
  const frame = /^Frame (\d+): script `talk`/.exec(await events.getByRole("option").first().innerText())?.[1];
  await events.selectOption({ index: 0 });
  await sees(page, `Frame ${frame} of 60`);

  await page.getByRole("combobox", { name: "From" }).selectOption({ label: "Checkpoint 1 of this room" });
  await hasValue(number(page, "x"), "92");
});
