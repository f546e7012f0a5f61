/** A link may name what it leads to within a view: a site, a function or a section. */
import { addressOf } from "./choice.js";

/** @typedef {"site" | "function" | "section"} TargetKind */

/** @param {Parameters<typeof addressOf>[0]} changes
 * @param {TargetKind} kind @param {number | string} target */
export function addressWithin(changes, kind, target) {
  return `${addressOf(changes)}&${kind}=${target}`;
}

/** Returns the number of a site or a function, the id of a section, or "".
 * @param {TargetKind} kind */
export function linkTarget(kind) {
  return new URLSearchParams(location.hash.slice(1)).get(kind) ?? "";
}

/** Scrolls to the linked section, or to the first element that a view has marked as linked. */
export function scrollToTarget() {
  const section = document.getElementById(linkTarget("section") || "no-section");
  if (section) section.scrollIntoView();
  else document.querySelector(".linked")?.scrollIntoView({ block: "center" });
}
