/**
 * Returns a function that sets `refresh` going, or has it run once more if it is running. So at most one request is
 * in flight, which the server answers for the newest text that it has.
 */
export function refresher(refresh: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | undefined;
  let wanted = 0;
  const catchUp = async () => {
    for (let served = 0; served !== wanted;) {
      served = wanted;
      await refresh();
    }
  };
  return () => {
    wanted++;
    running ??= catchUp().finally(() => (running = undefined));
    return running;
  };
}
