/** The caliper range picker: a strip of the run to click or drag over, and menus that do the same. */
import {
  FIRST_LABEL,
  blockCount,
  choice,
  choose,
  choseAll,
  chosenOptions,
  labelText,
} from "../data/choice.js";
import { allBlocks, blockIsChosen, markName, marksAreComplete } from "../data/phases.js";
import { report, sumOf } from "../data/report.js";
import { el, hideTip, menu, mono, note, showTip } from "./dom.js";
import { counted, showCount, showTime } from "./format.js";
import { timeBar, timeParts } from "./time_bar.js";

/** Up to this many blocks each get room for a name. */
const NAMED_BLOCKS = 12;

/** @type {ReturnType<typeof allBlocks> | undefined} */
let stripBlocks;

function strip() {
  const blocks = (stripBlocks ??= allBlocks());
  const seconds = blocks.map((block) => block.total.seconds / block.rows.length);
  const whole = sumOf(seconds, (value) => value) || 1;
  const items = blocks.map((block, i) => {
    const labels = block.kinds.filter((kind) => kind >= FIRST_LABEL);
    const name =
      labels.map((kind) => labelText(kind - FIRST_LABEL)).join(", ") || markName(block.group);
    const [from, to] = report.segments.marks.slice(block.group, block.group + 2);
    const about = [name, `points ${from.number} to ${to.number}`, showTime(seconds[i])];
    return el(
      "div",
      {
        class: blockIsChosen(block) ? "block" : "block off",
        style: `flex-grow:${1 + (1000 * seconds[i]) / whole}`,
        pointermove: (event) => showTip(event, about),
      },
      el("span", {}, el("b", {}, name), " ", showTime(seconds[i])),
      timeBar(timeParts(block.total, block.waited), block.total.seconds),
    );
  });

  let anchor = -1;
  /** @param {PointerEvent} event */
  const indexAt = (event) =>
    Math.max(
      items.filter((item) => item.getBoundingClientRect().left <= event.clientX).length - 1,
      0,
    );
  /** @param {PointerEvent} event */
  const drag = (event) => {
    const [first, last] = [Math.min(anchor, indexAt(event)), Math.max(anchor, indexAt(event))];
    items.forEach((item, i) => item.classList.toggle("off", i < first || i > last));
    return { from: blocks[first].group, to: blocks[last].group + 1 };
  };
  const restore = () => {
    anchor = -1;
    items.forEach((item, i) => item.classList.toggle("off", !blockIsChosen(blocks[i])));
  };
  const element = el(
    "div",
    {
      id: "strip",
      class: blocks.length <= NAMED_BLOCKS && "roomy",
      "aria-hidden": "true",
      pointerleave: hideTip,
      pointercancel: restore,
      pointerdown: (event) => {
        if (event.button) return;
        anchor = indexAt(event);
        element.setPointerCapture(event.pointerId);
        hideTip();
      },
      pointermove: (event) => anchor >= 0 && drag(event),
      pointerup: (event) => {
        if (anchor < 0) return;
        const { from, to } = drag(event);
        const again = from === choice.from && to === choice.to && choice.phase < 0;
        restore();
        choose(again ? { from: 0, to: blockCount() } : { from, to, phase: -1 });
      },
    },
    items,
  );
  return element;
}

function pickerNote() {
  const { intervals, labels_merged: merged } = report.segments;
  if (marksAreComplete() && !merged) return null;
  return note(
    `Summarised: a range here can start and end at ${blockCount() + 1} of the ${showCount(intervals + 1)} caliper points`,
    merged > 0 && `, and ${counted(merged, "brief label")} count as "other labels"`,
    ". For any other, give prof ",
    mono("-calipers"),
    " or ",
    mono("-phase"),
    ".",
  );
}

export function rangePicker() {
  const { marks, labels } = report.segments;
  const options = chosenOptions();
  const command =
    options && el("span", { id: "options", class: "soft" }, "as ", mono(`prof ${options}`));
  if (blockCount() < 2 && labels.length < 2) return [command];
  /** @type {[number, string][]} */
  const points = marks.map((mark, i) => [i, `${mark.number}  ${markName(i)}`]);
  const present = new Set((stripBlocks ??= allBlocks()).flatMap((block) => block.kinds));
  /** @type {[number, string][]} */
  const phases = [...present]
    .filter((kind) => kind >= FIRST_LABEL)
    .map((kind) => [kind - FIRST_LABEL, labelText(kind - FIRST_LABEL)]);
  const reset = () => choose({ from: 0, to: blockCount(), phase: -1 });
  return [
    strip(),
    el(
      "div",
      { class: "controls" },
      menu("from", "From", points.slice(0, -1), choice.from, (value) =>
        choose({ from: Number(value), to: Math.max(choice.to, Number(value) + 1) }),
      ),
      menu("to", "to", points.slice(1), choice.to, (value) =>
        choose({ to: Number(value), from: Math.min(choice.from, Number(value) - 1) }),
      ),
      phases.length > 0 &&
        menu("phase", "Phase", [[-1, "all"], ...phases], choice.phase, (value) =>
          choose({ phase: Number(value) }),
        ),
      el(
        "button",
        { id: "all", click: reset, "aria-disabled": String(choseAll()) },
        report.run.selected ? "Whole report" : "Whole run",
      ),
      command || el("span", { class: "soft" }, "Click or drag over the strip to pick a range."),
    ),
    pickerNote(),
  ];
}
