/** The top of the page: where all the time went, and what to fix. It is prof's own summary. */
import { blockCount, choice } from "../data/choice.js";
import { report } from "../data/report.js";
import { div, el, note, section, span, swatch } from "../widgets/dom.js";
import { showShare, showTime } from "../widgets/format.js";
import { findingItem } from "./findings.js";

/** @type {Record<string, string>} */
const COLOURS = {
  compute: "work",
  mpi_wait: "wait",
  mpi_startup: "startup",
  python_startup: "startup",
};

/** @param {Summary["account"]} account */
function accountChart(account) {
  const parts = account.filter(({ share }) => share >= 0.0005);
  /** @param {string} kind */
  const colour = (kind) => COLOURS[kind] ?? kind;
  const pieces = parts.map(({ kind, share }) => swatch(colour(kind), `flex-basis:${100 * share}%`));
  const entries = parts.map(({ kind, title, share }) => {
    const figure = el("b", { "data-kind": kind, "data-value": share }, showShare(share));
    return span("", swatch(colour(kind)), figure, ` ${title}`);
  });
  const bar = el("span", { class: "bar", "aria-hidden": "true" }, pieces);
  return div("account", bar, div("legend", entries));
}

/** A range has no summary here; the list of findings gives the command that makes one. */
export function summarySection() {
  if (choice.from > 0 || choice.to < blockCount()) return null;
  const { seconds, verdict, account, findings, costliest, notes } =
    report.summaries[choice.phase + 1];
  const items = findings.map((finding) =>
    findingItem(finding, div("", finding.gain && el("b", {}, `${finding.gain} `), finding.advice)),
  );
  const summary = section(
    "Summary",
    `Where the ${showTime(seconds)} went, and what to fix first.`,
    accountChart(account),
    verdict && el("p", {}, verdict),
    el(verdict ? "ul" : "ol", { class: "advice" }, items),
    costliest.length > 0 && [
      el("h3", {}, "The costliest code"),
      el(
        "ul",
        { class: "costliest" },
        costliest.map((spot) => findingItem(spot)),
      ),
    ],
    notes.map((text) => note("", text)),
  );
  summary.id = "summary";
  return summary;
}
