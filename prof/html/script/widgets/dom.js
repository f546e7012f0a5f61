/** Builds elements. A string only ever becomes a text node or an attribute, and never markup. */

/** Makes an element. An attribute whose value is a function listens for the event of that name.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {Children} children */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false)
      element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
  return element;
}

/** Replaces an element's children. @param {Element} element @param {Children} children */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat()) if (child) element.append(child);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Rebuilds a part of the page, and gives the focus to the new element that has the old one's id.
 * @param {() => void} rebuild */
export function keepingFocus(rebuild) {
  const old = document.activeElement;
  rebuild();
  if (!old || old.isConnected) return;
  (byId(old.id || "view") ?? byId("view")).focus({ preventScroll: true });
}

/** @param {string} classes @param {Children} children */
export function div(classes, ...children) {
  return el("div", { class: classes }, ...children);
}

/** @param {string} classes @param {Children} children */
export function span(classes, ...children) {
  return el("span", { class: classes }, ...children);
}

/** @param {string} title @param {string} about @param {Children} children */
export function section(title, about, ...children) {
  const heading = div("title", el("h2", {}, title), about && el("p", {}, about));
  return el("section", {}, heading, ...children);
}

/** Makes a remark in small print. Text between backquotes is set as code.
 * @param {string} text @param {Child[]} rest is added as it is, and so may hold any name */
export function note(text, ...rest) {
  const parts = text.split("`").map((part, i) => (i % 2 ? mono(part) : part));
  return el("p", { class: "note" }, parts, rest);
}

/** Lets a long name break after "::" or "/", and a long part of it after any other sign.
 * @param {string} text */
export function breakable(text) {
  const isLong = (/** @type {string} */ part) => part.length > 24;
  const parts = isLong(text) ? text.split(/(?<=::|\/)/) : [text];
  return parts
    .flatMap((part) => (isLong(part) ? part.split(/(?<=[a-z\d][_.,<(+])(?=[a-z\d])/i) : part))
    .flatMap((part, i) => (i ? [el("wbr"), part] : part));
}

/** Sets a name as code. @param {string} text */
export function mono(text) {
  return el("code", {}, breakable(text));
}

/** @param {string} id @param {string} text @param {() => void} click @param {string} [label] */
export function button(id, text, click, label) {
  return el("button", { id, type: "button", click, "aria-label": label }, text);
}

/** @template {string | number} Value @param {string} id @param {string} label
 * @param {[value: Value, text: string][]} options
 * @param {Value} chosen @param {(value: Value) => void} pick */
export function menu(id, label, options, chosen, pick) {
  const items = options.map(([value, text]) =>
    el("option", { value, selected: value === chosen }, text),
  );
  const select = el("select", { id, change: () => pick(options[select.selectedIndex][0]) }, items);
  return el("label", {}, label, select);
}

/** Makes a search box. It keeps its text in `settings.search`, which outlasts the element.
 * @param {string} id @param {string} label
 * @param {{search: string}} settings @param {() => void} changed */
export function searchBox(id, label, settings, changed) {
  const input = () => {
    settings.search = box.value;
    changed();
  };
  const box = el("input", { id, type: "search", "aria-label": label, placeholder: label, input });
  box.value = settings.search;
  return box;
}

/** Returns a test for the texts that hold what was typed in a search box, or null if it is blank.
 * @param {{search: string}} settings */
export function searchTest({ search }) {
  const wanted = search.trim().toLowerCase();
  return wanted ? (/** @type {string} */ text) => text.toLowerCase().includes(wanted) : null;
}

/** Makes a box in one of the colours of style.css. @param {string} colour */
export function swatch(colour, style = "") {
  return el("i", { class: colour, style: `background:var(--${colour});${style}` });
}

/** Maps each colour to its meaning, or to false. @param {Record<string, string | false>} entries */
export function legend(entries) {
  const items = Object.entries(entries).map(([key, text]) => text && span("", swatch(key), text));
  return div("legend", items);
}

/** Makes a large figure with a caption. @param {string} id @param {number} value
 * @param {Format} format @param {string} caption @param {string} [href] */
export function tile(id, value, format, caption, href) {
  const figure = el("b", {}, format(value));
  return el(href ? "a" : "span", { id, href, "data-value": value }, figure, caption);
}
