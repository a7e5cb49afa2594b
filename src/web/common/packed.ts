// Undoes `packed.rs`.

import type { Recording, Shot } from "../types.ts";

export function bytesOf(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

/** WebKit cannot read a `Blob` in a page that is opened from disk. */
export const streamOf = (bytes: Uint8Array<ArrayBuffer>) =>
  new ReadableStream<Uint8Array<ArrayBuffer>>({
    start(stream) {
      stream.enqueue(bytes);
      stream.close();
    },
  });

export const inflate = (bytes: Uint8Array<ArrayBuffer>): Promise<ArrayBuffer> =>
  new Response(streamOf(bytes).pipeThrough(new DecompressionStream("deflate-raw"))).arrayBuffer();

export const unpack = async (packed: string): Promise<Int16Array> => new Int16Array(await inflate(bytesOf(packed)));

async function unpackClip(clip: string): Promise<Int16Array[]> {
  const numbers = await unpack(clip);
  const frames: Int16Array[] = [];
  for (let at = 0; at < numbers.length; ) {
    const [length, last] = [4 + 8 * ((numbers[at] ?? 0) & 0xffff), frames.at(-1)];
    frames.push(numbers.subarray(at + 1, at + 1 + length).map((change, index) => change + (last?.[index] ?? 0)));
    at += 1 + length;
  }
  return frames;
}

/** Gives each run's shot on a frame, unpacking only the clip that holds it. */
export function playback({ summaries, first, packed, clipFrames }: Recording): (frame: number) => Promise<Shot[]> {
  const open: { index: number; frames: Promise<Int16Array[]> }[] = [];
  return (wanted) =>
    Promise.all(
      packed.map(async ({ sprites, clips }, run) => {
        const frame = Math.max(0, Math.min(wanted, summaries[run]?.frames ?? 0) - first);
        const index = Math.floor(frame / clipFrames);
        const clip = open[run]?.index === index ? open[run] : { index, frames: unpackClip(clips[index] ?? "") };
        open[run] = clip;
        return { numbers: (await clip.frames)[frame % clipFrames] ?? [], sprites };
      }),
    );
}
