// Building the page. Strings only ever become text nodes and attribute values.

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
 * Gives `parent` these children, but keeps what is already right, and with it the keyboard's focus
 * and any selected text. So the children can have no listeners of their own.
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
 * An entity's name, which selects it.
 * @param {string} name
 */
export const nameButton = (name) => el("button", { class: "name", "data-entity": name }, name);

/**
 * @param {string} text
 * @param {string} kind a colour of the style sheet
 */
export const chip = (text, kind = "") => el("span", { class: "chip", "data-kind": kind }, text);

/**
 * The first few of what may be thousands.
 * @param {string[]} names
 * @param {(name: string) => Node} make
 */
export function several(names, make = nameButton, most = 50) {
  const rest = names.length > most ? `and ${count(names.length - most)} more` : "";
  const note = names.length === 0 ? "none" : rest;
  return el("div", { class: "several" }, ...names.slice(0, most).map((name) => make(name)),
    note && el("span", { class: "muted" }, note));
}

/**
 * @param {string} text
 * @param {number} most
 */
export function clip(text, most) {
  // A copy, since a slice would keep all of a long text in memory.
  return text.length > most ? [...text.slice(0, most), "…"].join("") : text;
}

/** @param {number} number */
export const count = (number) => number.toLocaleString("en");

/** @param {number} number */
export const decimal = (number, places = 2) => String(Number(number.toFixed(places)));
