/** Shows the findings. prof makes them for the whole run and each phase; the page derives none. */
import { addressOf, blockCount, choice, chosenOptions } from "../data/choice.js";
import { experimentNamed, report } from "../data/report.js";
import { byId, el, mono, note } from "../widgets/dom.js";

/** Returns the choice of the view that says more about a finding. @param {string} source */
function viewOf(source) {
  const metric = report.metrics.find((own) => own.source === source);
  const hasView = experimentNamed(source)?.lists.length;
  return metric && !hasView ? { view: "code", metric: metric.name } : { view: source };
}

/** Sets a finding's first clause in bold. @param {Finding} finding @param {Child} [more] */
export function findingItem({ source, kind, text }, more) {
  const lead = /^.*?[:,.](?= |$)/.exec(text)?.[0] ?? text;
  const target = viewOf(source);
  const link = el("a", { href: addressOf(target), "aria-label": `Details: ${lead}` }, "Details");
  const leadsOn = target.view !== choice.view && byId(`tab-${target.view}`);
  const rest = [text.slice(lead.length), " ", leadsOn && link];
  return el("li", { "data-kind": kind }, el("strong", {}, lead), rest, more);
}

/** Lists the findings of the chosen part of the run, or only those of one experiment. For a range,
 * it gives the command that makes them.
 * @param {string} [source] */
export function findingList(source) {
  if (choice.from > 0 || choice.to < blockCount()) {
    const command = mono(`prof -html FILE ${chosenOptions().join(" ")}`);
    const text =
      "This page has findings for the whole run and for each phase. For this range, run ";
    return el("p", { id: "findings-command" }, text, command, " on the same files.");
  }
  const all = choice.phase < 0 ? report.findings : report.phase_findings[choice.phase];
  const findings = all.filter((finding) => !source || finding.source === source);
  if (!findings.length) return !source && note("prof has no finding for this part of the run.");
  return el(
    "ul",
    { class: "findings" },
    findings.map((finding) => findingItem(finding)),
  );
}
