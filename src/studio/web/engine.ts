// The page's side of an engine in a worker.

import { bytesOf, inflate } from "../../reports/page/web/packed.js";
import type { Calls, FromWorker, Progress, Role, ToWorker } from "./protocol.ts";

/** The bundled text of `worker.ts`, which the build fills in. */
declare const WORKER_SOURCE: string;

export interface EngineFile {
  name: string;
  role: Role;
  blob: Blob;
}

export class Cancelled extends Error {}

const workerAddress = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
const compiled = inflate(bytesOf(document.getElementById("engine")?.textContent ?? "")).then(WebAssembly.compile);

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

export class Engine {
  onProgress: (progress: Progress) => void = () => {};
  #files: () => Iterable<EngineFile>;
  #worker: Promise<Worker> | undefined;
  #waiting = new Map<number, { resolve(value: never): void; reject(error: Error): void }>();
  #calls = 0;

  /** The worker starts at the first call, and again after a cancel or a crash, with the files as they are then. */
  constructor(files: () => Iterable<EngineFile>) {
    this.#files = files;
  }

  call<Name extends keyof Calls>(name: Name, request: Calls[Name][0], file?: Blob): Promise<Calls[Name][1]> {
    const id = ++this.#calls;
    this.#worker ??= this.#start();
    const message: ToWorker = { id, request: { call: name, ...request }, file };
    this.#worker.then(
      (worker) => worker.postMessage(message),
      (error) => this.stop(new Error(`This browser cannot run the studio: ${messageOf(error)}`)),
    );
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  /** Makes one long call in a fresh worker, whose memory is given back at the end. It cancels the one before. */
  async job<Name extends keyof Calls>(name: Name, request: Calls[Name][0]): Promise<Calls[Name][1]> {
    this.stop();
    const answer = this.call(name, request);
    const worker = this.#worker;
    return answer.finally(() => worker === this.#worker && this.stop());
  }

  /** Ends the worker at once, whatever it is doing. */
  stop(reason: Error = new Cancelled()): void {
    this.#worker?.then(
      (worker) => {
        worker.onmessage = null;
        worker.terminate();
      },
      () => {},
    );
    this.#worker = undefined;
    for (const { reject } of this.#waiting.values()) reject(reason);
    this.#waiting.clear();
  }

  async #start(): Promise<Worker> {
    const files = [...this.#files()];
    const worker = new Worker(workerAddress);
    const send = (message: ToWorker) => worker.postMessage(message);
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => this.#receive(data);
    send({ module: await compiled });
    for (const { name, role, blob } of files) send({ id: 0, request: { call: "add", name, role }, file: blob });
    return worker;
  }

  #receive(message: FromWorker): void {
    if ("crash" in message) {
      this.stop(new Error(`The engine ran out of memory or met a bug, and was restarted (${message.crash}).`));
    } else if ("progress" in message) {
      this.onProgress(JSON.parse(message.progress));
    } else {
      const reply: { ok: never } | { error: string } = JSON.parse(message.reply);
      const waiting = this.#waiting.get(message.id);
      this.#waiting.delete(message.id);
      if ("error" in reply) waiting?.reject(new Error(reply.error));
      else waiting?.resolve(reply.ok);
    }
  }
}
