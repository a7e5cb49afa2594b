import { fileURLToPath } from "node:url";

export const inRepository = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const ENGINE = inRepository("target/studio/wasm32-unknown-unknown/release/v6hit.wasm");
export const STUDIO = inRepository("target/studio/v6hit-studio.html");
