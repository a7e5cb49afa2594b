// Holds the WebAssembly build to the recordings of the real game.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { ENGINE, inRepository } from "../paths.ts";
import { startEngine } from "../studio/wasm.ts";

type Row = Record<string, string>;

/** No field of these files is quoted. */
function rows(csv: Buffer): Row[] {
  const [names = [], ...lines] = csv
    .toString()
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(","));
  return lines.map((fields) => Object.fromEntries(names.map((name, index) => [name, fields[index] ?? ""])));
}

/** Speeds are compared to the bit, and enemies by their places in any order. */
function comparable(row: Row, columns: string[]): string {
  const enemies = (text: string) =>
    text
      .split(" ")
      .map((enemy) => enemy.replace(/:[^:]*$/, ""))
      .sort();
  const value = (name: string, text = "") => {
    if (name === "enemies") return enemies(text);
    return name === "vx" || name === "vy" ? Math.fround(Number(text)) : text;
  };
  return String(columns.map((name) => value(name, row[name])));
}

const suites = readdirSync(inRepository("tests/conformance"), { recursive: true, encoding: "utf8" })
  .filter((path) => path.endsWith("cases.csv"))
  .map((path) => join("tests/conformance", path, ".."));

for (const suite of suites) {
  test(`every case of ${suite} matches the game`, async () => {
    const read = (name: string, folder = suite) => readFileSync(inRepository(join(folder, name)));
    const engine = await startEngine(await WebAssembly.compile(readFileSync(ENGINE)), {
      progress() {},
      panic: assert.fail,
    });
    const call = (request: object, file?: Buffer) => {
      const reply = JSON.parse(engine(request, file && new Uint8Array(file)));
      assert.equal(reply.error, undefined);
      return reply.ok;
    };
    const cases = rows(read("cases.csv"));
    for (const name of ["sprites.png", "flipsprites.png"])
      call(
        { call: "add", name },
        read(name, existsSync(inRepository(join(suite, name))) ? suite : "tests/conformance"),
      );
    for (const name of new Set(cases.map(({ level = "" }) => level))) call({ call: "add", name }, read(name));
    const traces = new Map<string | undefined, Row[]>(cases.map((each) => [each.case, []]));
    for (const row of rows(gunzipSync(read("traces.csv.gz")))) traces.get(row.case)?.push(row);

    assert.ok(cases.length > 100);
    for (const each of cases) {
      const start = each.x ? [`room ${each.room_x},${each.room_y}`, `at ${each.x},${each.y}`] : [];
      const flags = [each.flipped === "1" ? "flipped" : "", each.flip_mode === "1" ? "flip-mode" : ""];
      const setup = [
        "v6hit strat 1",
        `level ${each.level}`,
        "sprites sprites.png",
        `on ${each.version}`,
        "keep-going",
        ...start,
        ...flags,
      ];
      const table = call({ call: "export", kind: "table", draft: { setup: setup.join("\n"), inputs: each.inputs } });
      const trace = traces.get(each.case) ?? [];
      const columns = Object.keys(trace[0] ?? {}).filter((name) => name !== "case");
      // A long recording leaves frames out.
      const played = rows(Buffer.from(table, "base64"));
      const ours = trace.map(({ frame }) => comparable(played[Number(frame) - 1] ?? {}, columns));
      assert.ok(trace.length > 0);
      assert.deepEqual(
        ours,
        trace.map((row) => comparable(row, columns)),
        `case ${each.case}`,
      );
    }
  });
}
