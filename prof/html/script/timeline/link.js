/** Keeps the timeline's zoom and its selected event in the page's address, so that a reload or a
 * link restores them. They make no entries for the Back button. */
import { byId } from "../widgets/dom.js";
import { KINDS } from "./trace.js";

/** Browsers refuse to change the address more than about three times a second. */
const ADDRESS_PAUSE = 350;

let addressTimer = 0;
let addressWritten = -Infinity;

/** Reads "2-5" as two ascending numbers. @param {string | null} text */
function numberPair(text) {
  const [low, high] = (text ?? "").split("-").map(Number);
  return low < high && Number.isFinite(high) ? [low, high] : null;
}

/** @param {State} state @param {boolean} keep whether an address without a zoom or an event leaves
 * the state as it is */
export function readLink(state, keep) {
  const words = new URLSearchParams(location.hash.slice(1));
  const [zoom, lanes] = [numberPair(words.get("zoom")), numberPair(words.get("lanes"))];
  const [name, number] = (words.get("event") ?? "").split(".");
  const [kind, index] = [KINDS.find((own) => own === name), Number(number)];
  const hit = kind && state.trace[kind].track[index] !== undefined ? { kind, index } : null;
  if (keep && !zoom && !lanes && !hit) return state.show({});
  state.select(hit);
  state.show(state.home);
  if (zoom) state.show({ from: zoom[0] * 1e9, to: zoom[1] * 1e9 });
  if (lanes) state.show({ top: lanes[0], bottom: lanes[1] });
}

/** Returns the page's address with the state's zoom and event. @param {State} state */
function linkOf({ view, home, selected }) {
  const seconds = (/** @type {number} */ time) => (time / 1e9).toFixed(9).replace(/\.?0+$/, "");
  const parts = {
    zoom:
      (view.from !== home.from || view.to !== home.to) &&
      `${seconds(view.from)}-${seconds(view.to)}`,
    lanes: view.bottom - view.top < home.bottom && `${view.top}-${view.bottom}`,
    event: selected && `${selected.kind}.${selected.index}`,
  };
  const others = location.hash
    .split("&")
    .filter((word) => !Object.hasOwn(parts, word.split("=")[0]));
  const own = Object.entries(parts).map(([key, value]) => value && `${key}=${value}`);
  return [...others, ...own].filter(Boolean).join("&");
}

/** @param {State} state @param {HTMLCanvasElement} canvas */
export function writeLink(state, canvas) {
  const write = () => {
    const shown = byId("view").dataset;
    const [link, hasLeft] = [linkOf(state), !canvas.isConnected || shown.address !== location.hash];
    if (hasLeft || link === location.hash) return;
    history.replaceState(null, "", link);
    shown.address = location.hash;
    addressWritten = performance.now();
  };
  clearTimeout(addressTimer);
  addressTimer = setTimeout(write, Math.max(addressWritten + ADDRESS_PAUSE - performance.now(), 0));
}
