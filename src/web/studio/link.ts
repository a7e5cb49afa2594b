// A link holds a strat file's text after its `#`, which browsers send to no server.

import { publicAddress } from "../common/dom.ts";
import { bytesOf, streamOf } from "../common/packed.ts";

export interface Shared {
  strat: string;
  frame: number;
}

/** The limit on any file. */
const MOST_BYTES = 32 << 20;

export async function linkTo({ strat, frame }: Shared): Promise<string> {
  const deflated = streamOf(new TextEncoder().encode(strat)).pipeThrough(new CompressionStream("deflate-raw"));
  const bytes = new Uint8Array(await new Response(deflated).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const packed = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return `${publicAddress("v6hit-studio.html")}#strat=${packed}${frame > 0 ? `&frame=${frame}` : ""}`;
}

/** What a link holds, if anything. */
export async function sharedIn(address: string): Promise<Shared | undefined> {
  const link = new URLSearchParams(address.trim().split("#")[1]);
  const packed = link.get("strat");
  if (packed === null) return undefined;
  let length = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      length += chunk.length;
      if (length > MOST_BYTES) stream.error(new RangeError());
      else stream.enqueue(chunk);
    },
  });
  try {
    const deflated = streamOf(bytesOf(packed.replaceAll("-", "+").replaceAll("_", "/")));
    const strat = await new Response(
      deflated.pipeThrough(new DecompressionStream("deflate-raw")).pipeThrough(bounded),
    ).text();
    return { strat, frame: Math.floor(Number(link.get("frame"))) || 0 };
  } catch {
    throw new Error("This link is damaged. It may have been cut short when it was copied.");
  }
}
