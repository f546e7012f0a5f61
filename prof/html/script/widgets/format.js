/** Turns figures and names into text. Sizes and times are rounded as in prof's text report. */
import { clamp } from "../data/arrays.js";

const GROUPED = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** Each unit is a thousand times the one before. @param {number} value @param {string[]} units */
function scaled(value, units) {
  let unit = 0;
  for (; Math.abs(value) >= 999.5 && unit < units.length - 1; unit++) value /= 1000;
  const size = Math.abs(value);
  const digits = !unit ? 0 : size < 9.995 ? 2 : size < 99.95 ? 1 : 0;
  return `${value.toFixed(digits)}\u00a0${units[unit]}`;
}

/** @param {number} seconds */
export function showTime(seconds) {
  return seconds ? scaled(seconds * 1e9, ["ns", "µs", "ms", "s"]) : "0";
}

/** @param {number} bytes */
export function showBytes(bytes) {
  return bytes ? scaled(bytes, ["B", "kB", "MB", "GB", "TB", "PB"]) : "0";
}

/** @param {number} count */
export function showCount(count) {
  return GROUPED.format(count);
}

/** @param {number} fraction */
export function showShare(fraction) {
  return Number.isFinite(fraction) ? `${(100 * fraction).toFixed(1)}%` : "–";
}

/** @param {number} count @param {string} noun @param {string} [nouns] */
export function counted(count, noun, nouns = `${noun}s`) {
  return `${showCount(count)} ${count === 1 ? noun : nouns}`;
}

/** @param {{unit: string}} measured */
export function formatOf({ unit }) {
  return unit === "seconds" ? showTime : unit === "bytes" ? showBytes : showCount;
}

/** Capitalises a text, unless it is the name of a counter. @param {string} text */
export function capital(text) {
  return /[:_]/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {string} path */
export function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Returns "file:line". If the line is unknown, returns the object, or the callers of a function
 * that has no name. @param {Place} place */
export function showWhere(place) {
  if (place.file && place.line) return `${baseName(place.file)}:${place.line}`;
  return place.function.callers || baseName(place.function.dso);
}

/** @param {Place} place */
export function showSite(place) {
  const where = showWhere(place);
  return where ? `${place.function.name} (${where})` : place.function.name;
}

/** Leaves out all but the innermost scope of a C++ name. @param {string} name */
export function showShortly(name) {
  return name.replace(/^(\w+::)+(?=\w+::)/, "");
}

/** Names some ranks out of `count`. @param {number[]} ranks @param {number} count */
export function showPeers(ranks, count) {
  const more = count > ranks.length ? " and others" : "";
  return count ? `${count > 1 ? "ranks" : "rank"} ${ranks.join(", ")}${more}` : "";
}

/** Turns a name such as late_sender into words. @param {string} name */
export function showKind(name) {
  return name.replaceAll("_", " ");
}

/** Writes nanoseconds as seconds, with enough digits to tell apart times that differ by `step`.
 * @param {number} time @param {number} step */
export function showMoment(time, step) {
  return (time / 1e9).toFixed(clamp(9 - Math.floor(Math.log10(step)), 0, 9));
}
