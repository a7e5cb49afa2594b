import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inflateRawSync } from "node:zlib";
import {
  addressOf,
  DATA_ZIP,
  desk,
  download,
  drop,
  hasValue,
  inputsOf,
  LEVEL,
  press,
  STUDIO_ADDRESS,
  screens,
  sees,
  shell,
  visit,
} from "./support.ts";

const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };

test("a link opens on a phone at its frame", async (t) => {
  const page = await visit(t);
  await inputsOf(page).fill("6R 1RF 11R 1RF 21R");
  await press(page, "Go to frame 39");
  await press(page, "Share");
  const phone = await visit(t, addressOf(await page.getByLabel("Link").innerText()), PHONE);
  await sees(phone, "Frame 39 of 40");
  assert.equal(await phone.evaluate(() => document.documentElement.scrollWidth), 390);
  for (const control of [...(await screens(phone).all()), phone.getByRole("button", { name: "Play", exact: true })]) {
    const { y, height } = (await control.boundingBox()) ?? assert.fail();
    assert.ok(y + height < 844);
  }
});

test("a link holds no data of the level, and the command gives the same answer", async (t) => {
  const page = await visit(t);
  await drop(page, { "my $level.vvvvvv": LEVEL, "data.zip": DATA_ZIP });
  await inputsOf(page).fill("5LF 25L 14R 5L 7RF 60R");
  await sees(page, "Frame 116 of 116");
  const endings = await page.locator('.details [data-state="current"] > .facts').innerText();
  await press(page, "Share");
  const link = await page.getByLabel("Link").innerText();
  assert.match(link, /^v6hit-studio.html#strat=/);
  const strat = inflateRawSync(Buffer.from(/strat=([^&]*)/.exec(link)?.[1] ?? "", "base64url")).toString();
  assert.equal(
    strat,
    'v6hit strat 3\nlevel "my $level.vvvvvv"\non 2.0,2.1,2.2,2.3,2.4\ninputs 5LF 25L 14R 5L 7RF 60R\n',
  );

  const { results } = JSON.parse(shell(`${await page.getByLabel("Command line").innerText()} --format json`).stdout);
  assert.equal(results.length, 5);
  for (const { target, outcome, frame } of results)
    assert.match(endings, new RegExp(`${target}.*\n${outcome} on frame ${frame}:`));

  const other = await visit(t, addressOf(link));
  await sees(other, "This strat is for my $level.vvvvvv. Drop that file in.");
  await drop(other, { "my $level.vvvvvv": LEVEL, "data.zip": DATA_ZIP });
  await sees(other, "of 116");
});

test("a link that was cut short says so, and the studio still opens", async (t) => {
  const page = await visit(t, `${STUDIO_ADDRESS}#strat=KzPLyCxRKC4pSixR`);
  await sees(page, "This link is damaged");
  await hasValue(inputsOf(page), "6R 1RF 11R 1RF 33R");
});

test("the strat, the movie and the GIF are the command line's", async (t) => {
  const page = await visit(t);
  await press(page, "Share");
  const strat = await download(page, "Strat file");
  assert.match(readFileSync(join(desk, strat), "utf8"), /expect 2.0 died frame 39/);
  assert.doesNotMatch(shell(`v6hit diff ${strat} --animation expected.gif`).stdout, /Not as expected/);
  assert.deepEqual(readFileSync(join(desk, await download(page, "GIF"))), readFileSync(join(desk, "expected.gif")));
  const movie = await download(page, "libTAS movie");
  assert.equal(shell(`v6hit convert ${movie}`).stdout, "6R 1RF 11R 1RF 33R\n");

  await press(page, "Close");
  await inputsOf(page).fill("1");
  await drop(page, { [movie]: readFileSync(join(desk, movie)) });
  await hasValue(inputsOf(page), "6R 1RF 11R 1RF 33R");
});
