/** Tooltips and keys. tooltip() and keyboard() return attributes to pass to el(). */
import { clamp } from "../data/arrays.js";
import { byId, div, fill } from "./dom.js";

export function hideTip() {
  byId("tip").hidden = true;
}

/** Shows the lines that `describe` returns next to the pointer. The first line is the heading.
 * @param {(event: PointerEvent) => string[]} describe */
export function tooltip(describe) {
  /** @param {PointerEvent} event */
  const pointermove = (event) => {
    const tip = byId("tip");
    const lines = describe(event).map((line) => div("", line));
    fill(tip, lines);
    tip.hidden = !lines.length;
    const { clientX: x, clientY: y } = event;
    const fitsBelow = y + 18 + tip.offsetHeight < innerHeight;
    tip.style.left = `${clamp(x + 12, 4, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${fitsBelow ? y + 18 : y - tip.offsetHeight - 10}px`;
  };
  return { pointermove, pointerleave: hideTip };
}

/** Lets a chart take the focus, and runs the action of each key that is pressed in it.
 * @param {string} label @param {Record<string, (event: KeyboardEvent) => void>} actions */
export function keyboard(label, actions) {
  /** @param {KeyboardEvent} event */
  const keydown = (event) => {
    const { key, ctrlKey, metaKey, altKey } = event;
    if (ctrlKey || metaKey || altKey || !Object.hasOwn(actions, key)) return;
    event.preventDefault();
    hideTip();
    actions[key](event);
  };
  return { tabindex: 0, role: "application", "aria-label": label, keydown };
}
