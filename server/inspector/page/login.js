// The token, for a server with a secret. It is kept until the tab closes, and never put in a URL.
import { byId } from "./dom.js";

const KEY = "tripline-token";

export const token = () => sessionStorage.getItem(KEY) ?? "";

export const forgetToken = () => sessionStorage.removeItem(KEY);

export const isAskingForToken = () => byId("login", HTMLDialogElement).open;

/**
 * @param {string} refusal why the server refused the current token
 * @returns {Promise<void>}
 */
export function askForToken(refusal) {
  const dialog = byId("login", HTMLDialogElement);
  const input = byId("token", HTMLInputElement);
  byId("login-fault", HTMLElement).textContent = token() && `Refused: ${refusal}`;
  forgetToken();
  // A page is a secure context if it came over HTTPS or from loopback.
  byId("plaintext-warning", HTMLElement).hidden = isSecureContext;
  byId("allow-plaintext", HTMLInputElement).required = !isSecureContext;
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
