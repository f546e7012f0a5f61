/** Shows the findings. prof makes them for the whole run and each phase; the page derives none. */
import { addressOf, blockCount, choice, chosenOptions } from "../data/choice.js";
import { addressWithin, scrollToTarget } from "../data/link.js";
import { experimentNamed, names, report, siteKey } from "../data/report.js";
import { byId, div, el, mono, note } from "../widgets/dom.js";
import { sourceButton } from "../widgets/excerpt.js";
import { showWhere } from "../widgets/format.js";

/** These kinds of finding have their evidence in a section of the Overview.
 * @type {Record<string, string | undefined>} */
const EVIDENCE = {
  crash: "by-rank",
  efficiency: "by-rank",
  load_imbalance: "by-rank",
  slow_host: "by-rank",
  unequal_times: "by-rank",
  memory_growth: "over-time",
  oversubscribed: "over-time",
  slowdown: "over-time",
};

/** Whether an experiment's own view has a row for a place, or without a place, any list.
 * @param {string} source @param {number} place */
function viewLists(source, place) {
  const { lists = [], tables = {} } = experimentNamed(source) ?? {};
  const wanted = siteKey(names.place[place]);
  /** @param {Table["keys"][0]} key */
  const holds = ({ type, items }) =>
    type === "place" && items.some((item) => siteKey(names.place[item]) === wanted);
  return lists.some((list) => !place || tables[list.table].keys.some(holds));
}

/** Returns the address of the figures behind a finding, unless they are right below it.
 * @param {Finding} finding */
function evidenceOf({ source, kind, place }) {
  const section = EVIDENCE[kind];
  if (section) return addressWithin({ view: "overview" }, "section", section);
  const metric = report.metrics.find((own) => own.source === source);
  if (metric && !viewLists(source, place)) {
    const code = { view: "code", metric: metric.name };
    return place ? addressWithin(code, "function", report.places[place - 1][0]) : addressOf(code);
  }
  if (!byId(`tab-${source}`)) return null;
  if (place) return addressWithin({ view: source }, "site", place);
  return source === choice.view ? null : addressOf({ view: source });
}

/** Sets a finding's first clause in bold, and adds the ways to its evidence and its source.
 * @param {Finding} finding @param {Child} [more] */
export function findingItem(finding, more) {
  const { kind, text } = finding;
  const lead = /^(?:\([^)]*\)|[^(])*?[:,.](?= |$)/.exec(text)?.[0] ?? text;
  const href = evidenceOf(finding);
  const click = () => href === location.hash && scrollToTarget();
  const link = href && el("a", { href, click, "aria-label": `Details: ${lead}` }, "Details");
  // The place of a finding about a whole function is just any of its lines.
  const place = names.place[finding.place];
  const namesLine = place.line > 0 && text.includes(showWhere(place));
  const source = div("");
  const opener = namesLine && sourceButton(place, "Source", source);
  const rest = [text.slice(lead.length), " ", link, opener];
  return el("li", { "data-kind": kind }, el("strong", {}, lead), rest, more, source);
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
