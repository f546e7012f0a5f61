/** The Timeline view: the chart of a trace, who waited for whom, and the critical path. */
import { addressOf, isChosen } from "../data/choice.js";
import { report } from "../data/report.js";
import { allBlocks } from "../data/times.js";
import { timelineChart, timelineState } from "../timeline/chart.js";
import { el, note, section } from "../widgets/dom.js";
import { pathSection } from "./critical_path.js";
import { lateSection, waitSection } from "./waits.js";

/** Gives prof's verdict on a job that did not end, and the way to its reasons. */
function hangNote() {
  const finding = report.findings.find(({ kind }) => kind === "hang");
  const link = el("a", { href: addressOf({ view: "hang" }) }, "See Hang");
  return finding && el("p", { id: "timeline-hang" }, finding.text, " ", link);
}

/** @param {RawTimeline} timeline */
export function timelineView(timeline) {
  if (!timeline.lanes) return [section("Timeline", "", note("None of these ranks has a trace."))];
  const state = timelineState(timeline);
  const mixed = allBlocks().some(
    ({ segments }) => segments.some(isChosen) && !segments.every(isChosen),
  );
  const summary =
    "Summarised: this phase alternates with others more finely than the timeline is cut, so they are drawn too.";
  const chart = section(
    "Timeline",
    "Drag or Ctrl-scroll to zoom, Shift-drag to pan, click anything for its details.",
    hangNote(),
    timelineChart(state),
    mixed && note(summary),
  );
  const withoutMpi = !timeline.calls.seen && timeline.regions.seen > 0;
  return [
    chart,
    ...(withoutMpi ? [] : [waitSection(state), ...lateSection(state)]),
    pathSection(state),
  ];
}
