/** The slices, put together as phases and as the blocks between marks. */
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
import { groupBy, mergeGroups, names, report, sumOf } from "./data.js";
import { totalTimes } from "./figures.js";

/** @param {number} index */
export function markName(index) {
  const { label, kind } = report.slicing.marks[index];
  return label ? names.text[label] : `(${kind})`;
}

/** @param {(slice: number) => number} groupOf */
function timeGroups(groupOf) {
  const waits = mergeGroups(report.sheets.wait_ranks, groupOf);
  return [...mergeGroups(report.sheets.times, groupOf)].map(([group, rows]) => ({
    group,
    rows,
    total: totalTimes(rows),
    waited: sumOf(waits.get(group) ?? [], (row) => row.waited),
  }));
}

/** Whether every caliper point is a mark. */
export function marksAreComplete() {
  return report.slicing.intervals <= blockCount();
}

/** The chosen phases, in the order of their first blocks, each with the choice that picks it. */
export function chosenPhases() {
  const firstBlock = FIRST_LABEL + report.slicing.labels.length;
  const phaseOf = (/** @type {number} */ slice) => {
    if (!isChosen(slice) || blockOf(slice) === blockCount()) return -1;
    return kindOf(slice) || firstBlock + blockOf(slice);
  };
  return timeGroups(phaseOf).map((phase) => {
    const [block, label] = [phase.group - firstBlock, phase.group - FIRST_LABEL];
    if (phase.group === OTHER_LABELS) return { ...phase, name: "(other labels)", pick: null };
    if (block < 0) return { ...phase, name: labelText(label), pick: { phase: label } };
    const [from, to] = [report.slicing.marks[block], report.slicing.marks[block + 1]];
    const name =
      to.number - from.number > 1
        ? `(unlabelled, points ${from.number} to ${to.number})`
        : `(from point ${from.number}, ${from.kind})`;
    return { ...phase, name, pick: { from: block, to: block + 1, phase: -1 } };
  });
}

/** Every block, with the kinds of slice that it holds. */
export function allBlocks() {
  const slices = groupBy([...new Set(report.sheets.times.slices)], blockOf);
  return timeGroups((slice) => (blockOf(slice) < blockCount() ? blockOf(slice) : -1)).map(
    (block) => ({
      ...block,
      kinds: (slices.get(block.group) ?? []).map(kindOf),
    }),
  );
}

/** @param {{group: number, kinds: number[]}} block */
export function blockIsChosen({ group, kinds }) {
  const inPhase = choice.phase < 0 || kinds.includes(FIRST_LABEL + choice.phase);
  return inPhase && group >= choice.from && group < choice.to;
}
