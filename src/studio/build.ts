// Builds the studio into one file, target/studio/v6hit-studio.html. `npm run build` runs this.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { deflateRawSync } from "node:zlib";
import { type BuildOptions, buildSync } from "esbuild";
import { ENGINE, inRepository, STUDIO } from "./paths.ts";

function compileEngine(): void {
  const what = "rustc --locked --lib --crate-type cdylib --no-default-features";
  const how = "--release --target wasm32-unknown-unknown --target-dir target/studio -- -C strip=symbols";
  // The solver's rows of bits are made for vector instructions.
  const env = { ...process.env, CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS: "-C target-feature=+simd128" };
  execFileSync("cargo", `${what} ${how}`.split(" "), { cwd: inRepository("."), env, stdio: "inherit" });
}

function bundle(entry: string, options: BuildOptions = {}): string {
  const entryPoints = [inRepository(`src/studio/web/${entry}`)];
  const { outputFiles } = buildSync({ ...options, entryPoints, bundle: true, minify: true, write: false });
  return outputFiles?.[0]?.text ?? "";
}

if (!process.argv.includes("--page-only")) compileEngine();
const parts: Record<string, string> = {
  "/* STYLE */": bundle("studio.css"),
  "/* SCRIPT */": bundle("main.ts", { format: "esm", define: { WORKER_SOURCE: JSON.stringify(bundle("worker.ts")) } }),
  ENGINE: deflateRawSync(readFileSync(ENGINE), { level: 9 }).toString("base64"),
};
const frame = readFileSync(inRepository("src/studio/web/studio.html"), "utf8");
const page = frame.replace(/\/\* (STYLE|SCRIPT) \*\/|ENGINE/g, (place) => parts[place] ?? place);
mkdirSync(dirname(STUDIO), { recursive: true });
writeFileSync(STUDIO, page);
console.log(`Wrote ${STUDIO} (${(page.length / 1e6).toFixed(2)} MB)`);
