/** Calls that come while `work` is under way share a single further run of it. So do those that come during `wait`. */
export function oneAtATime(work: () => unknown, wait?: () => Promise<unknown>): () => Promise<void> {
  let running: Promise<void> | undefined;
  let isWanted = false;
  const catchUp = async () => {
    try {
      if (wait) await wait();
      while (isWanted) {
        isWanted = false;
        await work();
      }
    } finally {
      running = undefined;
    }
  };
  return () => {
    isWanted = true;
    running ??= catchUp();
    return running;
  };
}
