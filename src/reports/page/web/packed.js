// Undoes `packed.rs`.

/** @type {(base64: string) => Uint8Array<ArrayBuffer>} */
export function bytesOf(base64) {
  const text = atob(base64);
  return new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
}

/** @type {(bytes: Uint8Array<ArrayBuffer>) => Promise<ArrayBuffer>} */
export const inflate = (bytes) =>
  new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate-raw"))).arrayBuffer();

/** @type {(packed: import("./data").Packed) => Promise<Int16Array>} */
export const unpack = async (packed) => new Int16Array(await inflate(bytesOf(packed)));

/** @type {(clip: import("./data").Packed) => Promise<Int16Array[]>} */
async function unpackClip(clip) {
  const numbers = await unpack(clip);
  /** @type {Int16Array[]} */
  const frames = [];
  for (let at = 0; at < numbers.length; ) {
    const [length, last] = [4 + 8 * ((numbers[at] ?? 0) & 0xffff), frames.at(-1)];
    frames.push(numbers.subarray(at + 1, at + 1 + length).map((change, index) => change + (last?.[index] ?? 0)));
    at += 1 + length;
  }
  return frames;
}

/**
 * Gives each film's shot on a frame, unpacking only the clip that holds it.
 * @type {(reel: import("./data").Reel) => (frame: number) => Promise<import("./data").Shot[]>}
 */
export function projector({ films, first, tapes, clipFrames }) {
  /** @type {{index: number, frames: Promise<Int16Array[]>}[]} */
  const open = [];
  return (wanted) =>
    Promise.all(
      tapes.map(async ({ sprites, clips }, film) => {
        const frame = Math.max(0, Math.min(wanted, films[film]?.frames ?? 0) - first);
        const index = Math.floor(frame / clipFrames);
        const clip = open[film]?.index === index ? open[film] : { index, frames: unpackClip(clips[index] ?? "") };
        open[film] = clip;
        return { numbers: (await clip.frames)[frame % clipFrames] ?? [], sprites };
      }),
    );
}
