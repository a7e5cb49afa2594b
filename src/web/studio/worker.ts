// Runs an engine off the page's thread.

import { startEngine } from "./wasm.ts";

export type ToWorker = { module: WebAssembly.Module } | { request: object; file?: Uint8Array<ArrayBuffer> };
export type FromWorker = { reply: string } | { progress: string } | { crash: string };

const send = (message: FromWorker) => postMessage(message);
let call: Awaited<ReturnType<typeof startEngine>>;
let panic = "";

async function answer(message: ToWorker): Promise<string> {
  if ("request" in message) return call(message.request, message.file);
  call = await startEngine(message.module, {
    progress: (progress) => send({ progress }),
    panic: (message) => {
      panic = message;
    },
  });
  return "";
}

addEventListener("message", ({ data }: MessageEvent<ToWorker>) =>
  answer(data).then(
    (reply) => send({ reply }),
    (error) => send({ crash: panic || String(error) }),
  ),
);
