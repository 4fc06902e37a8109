/**
 * Returns a function that runs `task`, but never twice at once. Any calls that arrive while it runs
 * are coalesced into one more run.
 * @param {() => Promise<void>} task
 */
export function coalesced(task) {
  let busy = false, again = false;
  return async () => {
    again = true;
    if (busy) return;
    busy = true;
    try {
      while (again) {
        again = false;
        await task();
      }
    } finally {
      busy = false;
    }
  };
}
