/** Shows the lines of source around a place. */
import { names, report } from "../data/report.js";
import { div, el, fill, note, span } from "./dom.js";

const CONTEXT_LINES = 4;

/** @param {Place} place @param {Annotate} [annotate] */
export function excerpt({ file, line }, annotate) {
  const source = report.sources.find(({ path }) => names.text[path] === file);
  const rows = [];
  for (let at = line - CONTEXT_LINES; at <= line + CONTEXT_LINES; at++) {
    const text = source?.lines[at];
    if (text === undefined) continue;
    const margin = [annotate && span("margin", annotate(file, at)), span("margin soft", `${at}`)];
    rows.push(div(at === line ? "line here" : "line", margin, text));
  }
  const absent = source?.problem
    ? `The file could not be read when the report was made (${source.problem}).`
    : "The report holds the source of the heaviest lines only.";
  return div(
    "excerpt",
    div("path", `${file}:${line}`),
    source?.lines[line] === undefined ? note(absent) : div("lines", rows),
    source?.changed
      ? note("This file was changed after the run started: its lines may have moved.")
      : null,
  );
}

/** Makes a button that shows a place's source in `holder`, and hides it again.
 * @param {Place} place @param {Child | Child[]} content
 * @param {HTMLElement} holder @param {Annotate} [annotate] */
export function sourceButton(place, content, holder, annotate) {
  const click = () => {
    const opens = opener.getAttribute("aria-expanded") === "false";
    opener.setAttribute("aria-expanded", String(opens));
    fill(holder, opens && excerpt(place, annotate));
  };
  const opener = el("button", { class: "opener", "aria-expanded": "false", click }, content);
  return opener;
}
