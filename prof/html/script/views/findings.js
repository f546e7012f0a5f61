/** The findings. prof words them, for the whole run and for each phase; the page derives none. */
import { addressOf, blockCount, choice, chosenOptions } from "../data/choice.js";
import { experimentNamed, report } from "../data/report.js";
import { el, mono, note } from "../widgets/dom.js";

/** The view that has more on what an experiment found. @param {string} source */
function viewOf(source) {
  const experiment = experimentNamed(source);
  const metric = report.metrics.find((own) => own.source === source);
  return metric && !experiment?.lists.length
    ? { view: "code", metric: metric.name }
    : { view: source };
}

/** The words up to the first colon or full stop are bold. @param {Finding} finding */
function findingItem({ source, kind, text }) {
  const lead = /^.*?(?:[:.](?= |$)|$)/.exec(text)?.[0] ?? text;
  const link = el(
    "a",
    { href: addressOf(viewOf(source)), "aria-label": `Details: ${lead}` },
    "Details",
  );
  return el(
    "li",
    { "data-kind": kind },
    el("strong", {}, lead),
    text.slice(lead.length),
    " ",
    link,
  );
}

/** Those of the chosen part of the run, unless it is a range that prof made none for. */
export function chosenFindings() {
  if (choice.from > 0 || choice.to < blockCount()) return null;
  return choice.phase < 0 ? report.findings : report.phase_findings[choice.phase];
}

export function findingList() {
  const findings = chosenFindings();
  if (findings) return el("ul", { class: "findings" }, findings.map(findingItem));
  const options = `${report.timeline ? "-waits " : ""}${chosenOptions()}`;
  return el(
    "div",
    { id: "findings-command" },
    note(
      "This page has findings for the whole run and for each phase. For this range, run ",
      mono(`prof ${options}`),
      ".",
    ),
  );
}
