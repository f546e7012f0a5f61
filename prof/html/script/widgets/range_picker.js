/** Picks a caliper range: a strip of the run to click or drag over, and menus that do the same. */
import { sumOf } from "../data/arrays.js";
import {
  blockCount,
  choice,
  choose,
  choseAll,
  chosenOptions,
  isChosen,
  phaseName,
} from "../data/choice.js";
import { report } from "../data/report.js";
import { allBlocks, markName, phasesOf } from "../data/times.js";
import { div, el, fill, menu, mono, note, span } from "./dom.js";
import { counted, showCount, showTime } from "./format.js";
import { hideTip, tooltip } from "./input.js";
import { timeBar } from "./time_bar.js";

/** With up to this many blocks, each one gets room for its name. */
const NAMED_BLOCKS = 12;

function rangeStrip() {
  const blocks = allBlocks();
  const seconds = blocks.map((block) => block.seconds / block.rows.length);
  const whole = sumOf(seconds, (value) => value) || 1;
  const items = blocks.map((block, i) => {
    const name = phasesOf(block.segments).map(phaseName).join(", ") || markName(block.group);
    const [from, to] = report.segments.marks.slice(block.group, block.group + 2);
    const tip = tooltip(() => [
      name,
      `points ${from.number} to ${to.number}`,
      showTime(seconds[i]),
    ]);
    return el(
      "div",
      { class: "block", style: `flex-grow:${1 + (1000 * seconds[i]) / whole}`, ...tip },
      span("", el("b", {}, name), " ", showTime(seconds[i])),
      timeBar(block, block.seconds),
    );
  });

  /** This is the index of the block in which a drag began, or -1. */
  let anchor = -1;
  /** @param {PointerEvent} event */
  const indexAt = ({ clientX }) =>
    items.slice(1).filter((item) => item.getBoundingClientRect().left <= clientX).length;
  /** @param {PointerEvent} event */
  const drag = (event) => {
    const [first, last] = [anchor, indexAt(event)].sort((a, b) => a - b);
    items.forEach((item, i) => item.classList.toggle("off", i < first || i > last));
    return { from: blocks[first].group, to: blocks[last].group + 1 };
  };
  const reset = () => {
    anchor = -1;
    items.forEach((item, i) => item.classList.toggle("off", !blocks[i].segments.some(isChosen)));
  };
  const strip = el("div", {
    id: "strip",
    class: blocks.length <= NAMED_BLOCKS ? "roomy" : "dense",
    "aria-hidden": "true",
    pointerdown: (event) => {
      if (event.button) return;
      anchor = indexAt(event);
      strip.setPointerCapture(event.pointerId);
      hideTip();
    },
    pointermove: (event) => anchor >= 0 && drag(event),
    pointercancel: reset,
    pointerup: (event) => {
      if (anchor < 0) return;
      const { from, to } = drag(event);
      const again = from === choice.from && to === choice.to && choice.phase < 0;
      reset();
      choose(again ? { from: 0, to: blockCount() } : { from, to, phase: -1 });
    },
  });
  fill(strip, items);
  reset();
  return strip;
}

export function rangePicker() {
  const { marks, labels, intervals, labels_merged: merged, uneven } = report.segments;
  const options = chosenOptions().join(" ");
  const words = ["as ", mono(`prof ${options}`), " on the same files"];
  const command = options && el("span", { id: "options", class: "soft" }, words);
  if (blockCount() < 2 && labels.length < 2) return [command];
  /** @type {[number, string][]} */
  const points = marks.map((mark, i) => [i, `${mark.number}  ${markName(i)}`]);
  /** @type {[number, string][]} */
  const phases = phasesOf(allBlocks().flatMap((block) => block.segments)).map((i) => [
    i,
    phaseName(i),
  ]);
  const click = () => choose({ from: 0, to: blockCount(), phase: -1 });
  const whole = report.run.selected ? "Whole report" : "Whole run";
  const ends = [
    menu("from", "From", points.slice(0, -1), choice.from, (from) =>
      choose({ from, to: Math.max(choice.to, from + 1) }),
    ),
    menu("to", "to", points.slice(1), choice.to, (to) =>
      choose({ to, from: Math.min(choice.from, to - 1) }),
    ),
  ];
  const controls = div(
    "controls",
    !uneven && ends,
    phases.length > 0 &&
      menu("phase", "Phase", [[-1, "all"], ...phases], choice.phase, (phase) => choose({ phase })),
    el("button", { id: "all", click, "aria-disabled": String(choseAll()) }, whole),
    command || span("soft", "Click or drag over the strip to pick a range."),
  );
  if (uneven) {
    const why = "This range cannot be divided: its labels are other points in other processes.";
    return [controls, note(why)];
  }
  const summary =
    `Summarised: a range here can start and end at ${marks.length} of the ` +
    `${showCount(intervals + 1)} caliper points` +
    (merged ? `, and ${counted(merged, "brief label")} count as "other labels"` : "") +
    ". For any other, give prof `-calipers` or `-phase`.";
  return [rangeStrip(), controls, (intervals > blockCount() || merged > 0) && note(summary)];
}
