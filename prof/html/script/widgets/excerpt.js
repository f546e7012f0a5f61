/** The source around a place. */
import { names, report } from "../data/report.js";
import { el, note } from "./dom.js";

const CONTEXT_LINES = 4;

/** @param {Place} place @param {(file: string, line: number) => string} [heat] */
export function excerpt(place, heat) {
  const source = report.sources.find(({ path }) => names.text[path] === place.file);
  const rows = [];
  for (let line = place.line - CONTEXT_LINES; line <= place.line + CONTEXT_LINES; line++) {
    const text = source?.lines[line];
    if (text === undefined) continue;
    rows.push(
      el(
        "div",
        { class: line === place.line ? "line here" : "line" },
        heat && el("span", { class: "heat" }, heat(place.file, line)),
        el("span", { class: "number" }, String(line)),
        el("span", {}, text),
      ),
    );
  }
  const held = source?.lines[place.line] !== undefined;
  const lacking = source?.problem
    ? `The file could not be read when the report was made (${source.problem}).`
    : "The report holds the source of the heaviest lines only.";
  return el(
    "div",
    { class: "excerpt" },
    el("div", { class: "path" }, `${place.file}:${place.line}`),
    held ? el("div", { class: "lines" }, rows) : note(lacking),
    Boolean(source?.changed) &&
      note("This file was changed after the run started: its lines may have moved."),
  );
}
