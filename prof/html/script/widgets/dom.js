/** Builds the page. Texts only ever become text nodes and attribute values, never markup. */

/**
 * An attribute whose value is a function is a listener for the event of that name.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined | ((event: any) => void)>} attributes
 * @param {(Child | Child[])[]} children
 */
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

/** @param {Element} element @param {(Child | Child[])[]} children */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat()) if (child) element.append(child);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Rebuilds something, and gives the focus to the new element with the old one's id. @param {() => void} rebuild */
export function keepingFocus(rebuild) {
  const old = document.activeElement;
  rebuild();
  if (old && !old.isConnected)
    (document.getElementById(old.id) ?? byId("view")).focus({ preventScroll: true });
}

/** @param {string} title @param {string} about @param {(Child | Child[])[]} children */
export function section(title, about, ...children) {
  const heading = el("div", { class: "title" }, el("h2", {}, title), about && el("p", {}, about));
  return el("section", {}, heading, ...children);
}

/** @param {Child[]} children */
export function note(...children) {
  return el("p", { class: "note" }, children);
}

/** A name, which if long may break between its parts. @param {string} text */
export function mono(text) {
  const parts = text.length > 24 ? text.split(/(?<=::|\/)/) : [text];
  return el(
    "code",
    {},
    parts.flatMap((part, i) => (i ? [el("wbr"), part] : part)),
  );
}

/** @param {string} id @param {string} text @param {() => void} click @param {string} [label] */
export function button(id, text, click, label) {
  return el("button", { id, type: "button", click, "aria-label": label }, text);
}

/**
 * @param {string} id
 * @param {string} label
 * @param {[value: string | number, text: string][]} options
 * @param {string | number} chosen
 * @param {(value: string) => void} choose
 */
export function menu(id, label, options, chosen, choose) {
  const select = el(
    "select",
    { id, change: () => choose(select.value) },
    options.map(([value, text]) => el("option", { value, selected: value === chosen }, text)),
  );
  return el("label", {}, label, select);
}

/** @param {([colour: string, text: string] | false)[]} entries */
export function legend(entries) {
  const items = entries.map(
    (entry) => entry && el("span", {}, el("i", { class: entry[0] }), entry[1]),
  );
  return el("div", { class: "legend" }, items);
}

/** The first line is the heading. @param {{clientX: number, clientY: number}} at @param {string[]} lines */
export function showTip(at, lines) {
  const tip = byId("tip");
  fill(
    tip,
    lines.map((line) => el("div", {}, line)),
  );
  tip.hidden = !lines.length;
  const below = at.clientY + 18 + tip.offsetHeight < innerHeight;
  tip.style.left = `${Math.max(4, Math.min(at.clientX + 12, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${below ? at.clientY + 18 : at.clientY - tip.offsetHeight - 10}px`;
}

export function hideTip() {
  byId("tip").hidden = true;
}

/** Runs the action for a key, if there is one. @param {KeyboardEvent} event @param {Record<string, () => void>} actions */
export function onKey(event, actions) {
  if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  actions[event.key]();
}
