// Bundles the pages into `built`, which is committed so that `cargo build` needs no Node. With `--single-file`, it also
// compiles the engine, and writes the studio with it as one file.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { deflateRawSync } from "node:zlib";
import { type BuildOptions, buildSync } from "esbuild";
import { ENGINE, inRepository, STUDIO } from "./paths.ts";

const inWeb = (path: string) => inRepository(`src/web/${path}`);

function compileEngine(): void {
  const what = "rustc --locked --lib --crate-type cdylib --no-default-features";
  const how = "--release --target wasm32-unknown-unknown --target-dir target/studio -- -C strip=symbols";
  // The solver's rows of bits are made for vector instructions.
  const env = { ...process.env, CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS: "-C target-feature=+simd128" };
  execFileSync("cargo", `${what} ${how}`.split(" "), { cwd: inRepository("."), env, stdio: "inherit" });
}

function bundle(entry: string, options: BuildOptions = {}): string {
  const { outputFiles } = buildSync({
    ...options,
    entryPoints: [inWeb(entry)],
    bundle: true,
    minify: true,
    write: false,
  });
  return outputFiles?.[0]?.text ?? "";
}

function page(name: string, style: string, define: Record<string, string> = {}): string {
  const parts: Record<string, string> = {
    STYLE: bundle(style),
    SCRIPT: bundle(`${name}/main.ts`, { format: "esm", define }),
  };
  const frame = readFileSync(inWeb(`${name}/${name}.html`), "utf8");
  const text = frame.replace(/\/\* (STYLE|SCRIPT) \*\//g, (_, part) => parts[part] ?? "");
  mkdirSync(inWeb("built"), { recursive: true });
  // Cargo compiles the program again whenever this file is touched.
  const built = inWeb(`built/${name}.html`);
  if (!existsSync(built) || readFileSync(built, "utf8") !== text) writeFileSync(built, text);
  return text;
}

page("report", "common/look.css");
const studio = page("studio", "studio/studio.css", { WORKER_SOURCE: JSON.stringify(bundle("studio/worker.ts")) });

if (process.argv.includes("--single-file")) {
  compileEngine();
  const engine = deflateRawSync(readFileSync(ENGINE), { level: 9 }).toString("base64");
  const whole = studio.replace(/<script id="engine"[^>]*>/, (tag) => tag + engine);
  mkdirSync(dirname(STUDIO), { recursive: true });
  writeFileSync(STUDIO, whole);
  console.log(`Wrote ${STUDIO} (${(whole.length / 1e6).toFixed(2)} MB)`);
}
