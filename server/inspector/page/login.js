// The token, for a server with a secret. It lasts as long as the tab, and is never in an address.
import { byId } from "./dom.js";

const KEY = "tripline-token";

export const token = () => sessionStorage.getItem(KEY) ?? "";

/**
 * @param {string} refusal what the server said of the present one
 * @returns {Promise<void>}
 */
export function askForToken(refusal) {
  const dialog = byId("login", HTMLDialogElement);
  const input = byId("token", HTMLInputElement);
  byId("login-fault", HTMLElement).textContent = token() && `Refused: ${refusal}`;
  sessionStorage.removeItem(KEY);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      if (dialog.returnValue) sessionStorage.setItem(KEY, input.value.trim());
      input.value = "";
      resolve();
    };
  });
}
