// The page's side of `v6hit studio`. `src/cli/studio/server.rs` is the other.

/** The single file holds its own engine, and a page that is served does not. */
export const isServed = !document.getElementById("engine")?.textContent;

export async function request(path: string, options?: RequestInit): Promise<Response> {
  const response = await fetch(path, options).catch(() => {
    throw new Error("v6hit is no longer running. Start it again with v6hit studio.");
  });
  if (!response.ok) throw new Error((await response.text()) || "The engine met a bug, and was restarted.");
  return response;
}

/** A name that nothing else will have. */
export const randomName = () =>
  Array.from(crypto.getRandomValues(new Uint32Array(2)), (part) => part.toString(36)).join("");
