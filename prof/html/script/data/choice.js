/** The view, metric, range and phase that the user has chosen. The choice is kept in the page's
 * address, so that a link or the Back button restores it. */
import { clamp } from "./arrays.js";
import { mergeGroups, names, report } from "./report.js";

/** These are the kinds of segment, as in analysis/model/segments.h. Kind 0 has no label. */
export const OTHER_LABELS = 1;
export const FIRST_LABEL = 2;

/** `from` and `to` are indices of marks. `phase` is the index of a label, or -1 for all. */
export const choice = { view: "", metric: "", from: 0, to: 0, phase: -1 };

export function blockCount() {
  return report.segments.marks.length - 1;
}

export function kindCount() {
  return FIRST_LABEL + report.segments.labels.length;
}

/** @param {number} segment */
export function blockOf(segment) {
  return Math.floor(segment / kindCount());
}

/** @param {number} phase */
export function phaseName(phase) {
  return names.text[report.segments.labels[phase]];
}

export function readChoice() {
  const words = new URLSearchParams(location.hash.slice(1));
  const { marks, labels } = report.segments;
  const [from, to] = ["from", "to"].map((key) =>
    marks.findIndex((mark) => String(mark.number) === words.get(key)),
  );
  choice.view = words.get("view") ?? "";
  choice.metric = words.get("metric") ?? report.run.metric ?? "";
  choice.from = clamp(from, 0, blockCount() - 1);
  choice.to = to > choice.from ? to : blockCount();
  choice.phase = labels.findIndex((label) => names.text[label] === words.get("phase"));
}

/** Returns the address of the current choice with some changes.
 * @param {Partial<typeof choice>} changes */
export function addressOf(changes) {
  const { view, metric, from, to, phase } = { ...choice, ...changes };
  const words = new URLSearchParams({ view });
  if (metric && metric !== report.run.metric) words.set("metric", metric);
  if (from > 0) words.set("from", String(report.segments.marks[from].number));
  if (to < blockCount()) words.set("to", String(report.segments.marks[to].number));
  if (phase >= 0) words.set("phase", phaseName(phase));
  return `#${words}`;
}

/** @param {Partial<typeof choice>} changes */
export function choose(changes) {
  location.hash = addressOf(changes);
}

export function choseAll() {
  return choice.from === 0 && choice.to === blockCount() && choice.phase < 0;
}

/** The block after the last holds launchers and helpers, which only the whole run includes.
 * @param {number} segment */
export function isChosen(segment) {
  const block = blockOf(segment);
  if (block === blockCount()) return choseAll();
  const inPhase = choice.phase < 0 || segment % kindCount() === FIRST_LABEL + choice.phase;
  return inPhase && block >= choice.from && block < choice.to;
}

/** Returns a table's rows, merged over the chosen segments or over those that `counts` accepts.
 * @template Row @param {Table<Row>} table */
export function chosenRows(table, counts = isChosen) {
  return mergeGroups(table, (segment) => (counts(segment) ? 0 : -1)).get(0) ?? [];
}

/** Returns the options that make prof report on the chosen part of the run. An end of the report
 * is named as it was given, because a label may have another number in each process. */
export function chosenOptions() {
  const { options, segments } = report;
  const from = choice.from > 0 ? segments.marks[choice.from].number : options.from;
  const to = choice.to < blockCount() ? segments.marks[choice.to].number : options.to;
  const phase = choice.phase >= 0 ? options.labels[choice.phase] : options.phase;
  const range = (from || to) && `-calipers ${from}:${to}`;
  return [range, phase && `-phase ${phase}`, ...options.others].flatMap((option) => option || []);
}
