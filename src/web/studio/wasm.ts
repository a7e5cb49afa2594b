// The WebAssembly module's interface: JSON and a file's bytes in, JSON out. `src/studio/wasm.rs` is the other side.

interface Exports {
  memory: WebAssembly.Memory;
  reserve(length: number): number;
  call(): void;
}

export interface Listeners {
  progress(json: string): void;
  panic(message: string): void;
}

/** Starts an engine, and returns the function that calls it. */
export async function startEngine(module: WebAssembly.Module, listeners: Listeners) {
  let reply = "";
  // WebAssembly's integers are signed, and addresses pass 2 GB.
  const bytes = (start: number, length: number) => new Uint8Array(engine.memory.buffer, start >>> 0, length);
  const text = (start: number, length: number) => new TextDecoder().decode(bytes(start, length));
  const page = {
    milliseconds: () => performance.now(),
    reply: (start: number, length: number) => {
      reply = text(start, length);
    },
    progress: (start: number, length: number) => listeners.progress(text(start, length)),
    panic: (start: number, length: number) => listeners.panic(text(start, length)),
  };
  // The zip crate links wasm-bindgen, for random numbers that reading a zip never asks for.
  const imports: WebAssembly.Imports = { page };
  for (const { module: from, name } of WebAssembly.Module.imports(module).filter(({ module }) => module !== "page")) {
    const refuse = () => {
      throw new Error(`${name} is not provided`);
    };
    imports[from] = { ...imports[from], [name]: refuse };
  }
  const engine = (await WebAssembly.instantiate(module, imports)).exports as unknown as Exports;

  return (request: object, file = new Uint8Array()): string => {
    const json = new TextEncoder().encode(`${JSON.stringify(request)}\n`);
    const buffer = bytes(engine.reserve(json.length + file.length), json.length + file.length);
    buffer.set(json);
    buffer.set(file, json.length);
    engine.call();
    return reply;
  };
}
