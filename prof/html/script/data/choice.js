/** What the reader has chosen. It lives in the address, so that a link or Back restores it. */
import { shellWord } from "../widgets/format.js";
import { clamp, names, report } from "./report.js";

/** As in analysis/model/segments.h. */
export const UNLABELLED = 0;
export const OTHER_LABELS = 1;
export const FIRST_LABEL = 2;

/** @type {Choice} */
export const choice = { view: "", metric: "", from: 0, to: 0, phase: -1 };

export function blockCount() {
  return report.segments.marks.length - 1;
}

/** @param {number} segment */
export function blockOf(segment) {
  return Math.floor(segment / (FIRST_LABEL + report.segments.labels.length));
}

/** @param {number} segment */
export function kindOf(segment) {
  return segment % (FIRST_LABEL + report.segments.labels.length);
}

/** @param {number} index */
export function labelText(index) {
  return names.text[report.segments.labels[index]];
}

export function readChoice() {
  const words = new URLSearchParams(location.hash.slice(1));
  const { marks, labels } = report.segments;
  const markAt = (/** @type {string} */ key) =>
    marks.findIndex((mark) => String(mark.number) === words.get(key));
  choice.view = words.get("view") ?? "";
  choice.metric = words.get("metric") ?? report.run.metric ?? "";
  choice.from = clamp(markAt("from"), 0, blockCount() - 1);
  choice.to = markAt("to") > choice.from ? markAt("to") : blockCount();
  choice.phase = labels.findIndex((label) => names.text[label] === words.get("phase"));
}

/** The address of the choice with these changes. @param {Partial<Choice>} changes */
export function addressOf(changes) {
  const { view, metric, from, to, phase } = { ...choice, ...changes };
  const words = new URLSearchParams({ view });
  if (metric && metric !== report.run.metric) words.set("metric", metric);
  if (from > 0) words.set("from", String(report.segments.marks[from].number));
  if (to < blockCount()) words.set("to", String(report.segments.marks[to].number));
  if (phase >= 0) words.set("phase", labelText(phase));
  return `#${words}`;
}

/** @param {Partial<Choice>} changes */
export function choose(changes) {
  location.hash = addressOf(changes);
}

export function choseAll() {
  return choice.from === 0 && choice.to === blockCount() && choice.phase < 0;
}

/** @param {number} segment */
export function isChosen(segment) {
  const block = blockOf(segment);
  if (block === blockCount()) return choseAll();
  const inPhase = choice.phase < 0 || kindOf(segment) === FIRST_LABEL + choice.phase;
  return inPhase && block >= choice.from && block < choice.to;
}

/** The options that make prof report on the same part of the run. */
export function chosenOptions() {
  const { run, segments } = report;
  const from = segments.marks[choice.from].number || "";
  const end = segments.marks[choice.to];
  const last = choice.to === blockCount() && (!run.selected || end.kind === "end");
  const phase = choice.phase >= 0 ? labelText(choice.phase) : run.phase;
  return [
    (from || !last) && `-calipers ${from}:${last ? "" : end.number}`,
    phase && `-phase ${shellWord(phase)}`,
    run.ranks && `-ranks ${shellWord(run.ranks)}`,
  ]
    .filter(Boolean)
    .join(" ");
}
