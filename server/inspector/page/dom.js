// Helpers that build the DOM. Strings only ever become text nodes and attribute values, so names
// from players cannot inject HTML.

/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return found;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number | boolean>} attributes
 * @param {Child[]} children
 */
export function el(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * Sets the children of `parent`, but keeps the nodes that already match, and with them the keyboard
 * focus and any selected text. The new children must therefore have no listeners.
 * @param {Node} parent
 * @param {Child[]} children
 */
export function show(parent, ...children) {
  const wanted = [...el("div", {}, ...children).childNodes];
  wanted.forEach((node, i) => {
    const old = parent.childNodes[i];
    if (!old) parent.appendChild(node);
    else if (old.isEqualNode(node)) return;
    else if (node instanceof Element && old.cloneNode().isEqualNode(node.cloneNode()))
      show(old, ...node.childNodes);
    else old.replaceWith(node);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild?.remove();
}

/**
 * A button with an entity's name, which selects the entity.
 * @param {string} name
 */
export const nameButton = (name) => el("button", { class: "name", "data-entity": name }, name);

/**
 * @param {string} text
 * @param {string} kind a colour of the style sheet
 */
export const chip = (text, kind = "") => el("span", { class: "chip", "data-kind": kind }, text);

/**
 * Lists the first `limit` names, and says how many more there are.
 * @param {string[]} names
 * @param {(name: string) => Node} make
 */
export function nameList(names, make = nameButton, limit = 50) {
  const rest = names.length > limit ? `and ${count(names.length - limit)} more` : "";
  const note = names.length === 0 ? "none" : rest;
  return el("div", { class: "wrap-list" }, ...names.slice(0, limit).map((name) => make(name)),
    note && el("span", { class: "muted" }, note));
}

/**
 * @param {string} text
 * @param {number} limit
 */
export function clip(text, limit) {
  // Make a copy, because a slice would keep the whole of a long string in memory.
  return text.length > limit ? [...text.slice(0, limit), "…"].join("") : text;
}

export const { format: count } = new Intl.NumberFormat("en");

/** @param {number} number */
export const decimal = (number, places = 2) => String(Number(number.toFixed(places)));
