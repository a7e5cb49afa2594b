// The page's side of an engine, which runs in a worker or in `v6hit studio`.

import { bytesOf, inflate } from "../common/packed.ts";
import type { Answer, Progress, Request, Role } from "../types.ts";
import { isServed, randomName, request } from "./server.ts";
import type { Bytes } from "./store.ts";
import type { FromWorker, ToWorker } from "./worker.ts";

/** The bundled text of `worker.ts`, which the build fills in. */
declare const WORKER_SOURCE: string;

type Call = Request["call"];
type Arguments<Name extends Call> = Omit<Extract<Request, { call: Name }>, "call">;
export type AnswerTo<Name extends Call> = Extract<Answer, { call: Name }>["ok"];

export interface EngineFile {
  name: string;
  role: Role;
  bytes: Bytes;
}

/** It answers requests in order. A failure is a crash. */
interface Connection {
  send(request: object, file?: Bytes): Promise<string>;
  close(): void;
}

export class Cancelled extends Error {}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

let compiled: Promise<WebAssembly.Module> | undefined;

async function inWorker(onProgress: (progress: Progress) => void): Promise<Connection> {
  compiled ??= inflate(bytesOf(document.getElementById("engine")?.textContent ?? "")).then((bytes) =>
    WebAssembly.compile(bytes),
  );
  const worker = new Worker(URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" })));
  // Requests go at once, so that the worker need not wait for the page between two of them.
  const waiting: { resolve(reply: string): void; reject(error: Error): void }[] = [];
  const fail = (message: string) => waiting.shift()?.reject(new Error(message));
  worker.onerror = ({ message }) => fail(`This browser cannot run the studio: ${message}`);
  worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
    if ("progress" in data) onProgress(JSON.parse(data.progress));
    else if ("reply" in data) waiting.shift()?.resolve(data.reply);
    else fail(`The engine ran out of memory or met a bug, and was restarted (${data.crash}).`);
  };
  const send = (message: ToWorker) =>
    new Promise<string>((resolve, reject) => {
      waiting.push({ resolve, reject });
      worker.postMessage(message);
    });
  await send({ module: await compiled });
  return { send: (request, file) => send({ request, file }), close: () => worker.terminate() };
}

const PROGRESS_MILLISECONDS = 200;

async function onServer(onProgress: (progress: Progress) => void): Promise<Connection> {
  const path = `engine/${randomName()}`;
  let [isClosed, lastReply] = [false, Promise.resolve("")];
  const close = () => {
    isClosed = true;
    removeEventListener("pagehide", close);
    request(path, { method: "DELETE", keepalive: true }).catch(() => {});
  };
  addEventListener("pagehide", close);
  const post = async (call: object, file?: Bytes) => {
    if (isClosed) throw new Cancelled();
    let isWaiting = true;
    const poll = async () => {
      const progress: Progress | null = await (await request(path)).json();
      if (progress && isWaiting) onProgress(progress);
    };
    const timer = setInterval(() => poll().catch(() => {}), PROGRESS_MILLISECONDS);
    const line = `${JSON.stringify(call)}\n`;
    try {
      return await (await request(path, { method: "POST", body: file ? new Blob([line, file]) : line })).text();
    } finally {
      isWaiting = false;
      clearInterval(timer);
    }
  };
  const send = (call: object, file?: Bytes) => {
    lastReply = lastReply.then(() => post(call, file));
    return lastReply;
  };
  return { send, close };
}

/** An engine from its start until it is stopped. */
interface Life {
  connection: Promise<Connection>;
  waiting: Set<(error: unknown) => void>;
}

export class Engine {
  onProgress: (progress: Progress) => void = () => {};
  #files: () => Promise<EngineFile[]>;
  #life: Life | undefined;

  /** It starts at the first call, and again after a stop or a crash, with the files as they are then. */
  constructor(files: () => Promise<EngineFile[]>) {
    this.#files = files;
  }

  call<Name extends Call>(name: Name, args: Arguments<Name>, file?: Bytes): Promise<AnswerTo<Name>> {
    this.#life ??= this.#start();
    const life = this.#life;
    return new Promise((resolve, reject) => {
      const ask = async () => {
        const reply = JSON.parse(await (await life.connection).send({ call: name, ...args }, file));
        life.waiting.delete(reject);
        if ("error" in reply) reject(new Error(reply.error));
        else resolve(reply.ok);
      };
      life.waiting.add(reject);
      ask().catch((error) => life === this.#life && this.stop(error));
    });
  }

  /** Makes one long call in a fresh engine, whose memory is given back at the end. It cancels the one before. */
  async job<Name extends Call>(name: Name, args: Arguments<Name>): Promise<AnswerTo<Name>> {
    this.stop();
    const [answer, life] = [this.call(name, args), this.#life];
    return answer.finally(() => life === this.#life && this.stop());
  }

  /** Ends the engine at once, whatever it is doing. */
  stop(reason: unknown = new Cancelled()): void {
    const life = this.#life;
    this.#life = undefined;
    life?.connection.then(
      (connection) => connection.close(),
      () => {},
    );
    for (const reject of life?.waiting ?? []) reject(reason);
  }

  #start(): Life {
    const connect = async () => {
      const onProgress = (progress: Progress) => life === this.#life && this.onProgress(progress);
      const [files, connection] = await Promise.all([this.#files(), (isServed ? onServer : inWorker)(onProgress)]);
      for (const { name, role, bytes } of files) await connection.send({ call: "add", name, role }, bytes);
      return connection;
    };
    const life: Life = { connection: connect(), waiting: new Set() };
    return life;
  }
}
