/** The segments, put together as phases and as the blocks between marks. */
import {
  FIRST_LABEL,
  OTHER_LABELS,
  blockCount,
  blockOf,
  choice,
  isChosen,
  kindOf,
  labelText,
} from "./choice.js";
import { totalTimes } from "./figures.js";
import { groupBy, mergeGroups, names, report, sumOf } from "./report.js";

/** @param {number} index */
export function markName(index) {
  const { label, kind } = report.segments.marks[index];
  return label ? names.text[label] : `(${kind})`;
}

/** @param {(segment: number) => number} groupOf */
function timeGroups(groupOf) {
  const waits = report.timeline && mergeGroups(report.timeline.wait_ranks, groupOf);
  return [...mergeGroups(report.times, groupOf)].map(([group, rows]) => ({
    group,
    rows,
    total: totalTimes(rows),
    waited: sumOf(waits?.get(group) ?? [], (row) => row.waited),
  }));
}

/** Whether every caliper point is a mark. */
export function marksAreComplete() {
  return report.segments.intervals <= blockCount();
}

/** The chosen phases, in the order of their first blocks, each with the choice that picks it. */
export function chosenPhases() {
  const firstBlock = FIRST_LABEL + report.segments.labels.length;
  const phaseOf = (/** @type {number} */ segment) => {
    if (!isChosen(segment) || blockOf(segment) === blockCount()) return -1;
    return kindOf(segment) || firstBlock + blockOf(segment);
  };
  return timeGroups(phaseOf).map((phase) => {
    const [block, label] = [phase.group - firstBlock, phase.group - FIRST_LABEL];
    if (phase.group === OTHER_LABELS) return { ...phase, name: "(other labels)", pick: null };
    if (block < 0) return { ...phase, name: labelText(label), pick: { phase: label } };
    const [from, to] = [report.segments.marks[block], report.segments.marks[block + 1]];
    const name =
      to.number - from.number > 1
        ? `(unlabelled, points ${from.number} to ${to.number})`
        : `(from point ${from.number}, ${from.kind})`;
    return { ...phase, name, pick: { from: block, to: block + 1, phase: -1 } };
  });
}

/** Every block, with the kinds of segment that it holds. */
export function allBlocks() {
  const segments = groupBy([...new Set(report.times.segments)], blockOf);
  return timeGroups((segment) => (blockOf(segment) < blockCount() ? blockOf(segment) : -1)).map(
    (block) => ({
      ...block,
      kinds: (segments.get(block.group) ?? []).map(kindOf),
    }),
  );
}

/** @param {{group: number, kinds: number[]}} block */
export function blockIsChosen({ group, kinds }) {
  const inPhase = choice.phase < 0 || kinds.includes(FIRST_LABEL + choice.phase);
  return inPhase && group >= choice.from && group < choice.to;
}
