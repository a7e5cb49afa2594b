// Runs an engine off the page's thread, one request at a time.

import type { FromWorker, ToWorker } from "./protocol.ts";
import { startEngine } from "./wasm.ts";

const send = (message: FromWorker) => postMessage(message);

let call: Awaited<ReturnType<typeof startEngine>>;
let panic = "";
let queue = Promise.resolve();

async function handle(message: ToWorker): Promise<void> {
  if ("module" in message) {
    call = await startEngine(message.module, {
      progress: (progress) => send({ progress }),
      panic: (message) => {
        panic = message;
      },
    });
  } else {
    const file = message.file && new Uint8Array(await message.file.arrayBuffer());
    send({ id: message.id, reply: call(message.request, file) });
  }
}

addEventListener("message", ({ data }: MessageEvent<ToWorker>) => {
  queue = queue.then(() => handle(data)).catch((error) => send({ crash: panic || String(error) }));
});
