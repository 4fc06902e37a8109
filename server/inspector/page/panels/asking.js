/**
 * Runs `ask` whenever the result is called, but one at a time: calls in between become one more.
 * @param {() => Promise<void>} ask
 */
export function oneAtATime(ask) {
  let busy = false, again = false;
  return async () => {
    again = true;
    if (busy) return;
    busy = true;
    try {
      while (again) {
        again = false;
        await ask();
      }
    } finally {
      busy = false;
    }
  };
}
