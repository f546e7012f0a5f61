/** Shows the lines of source around a place. */
import { names, report } from "../data/report.js";
import { div, note, span } from "./dom.js";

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
