/** The Timeline view: the chart of a trace, and who waited for whom. */
import { groupBy, maxBy, sumOf } from "../data/arrays.js";
import { chosenRows, isChosen } from "../data/choice.js";
import { siteKey } from "../data/report.js";
import { allBlocks } from "../data/times.js";
import { timelineChart } from "../timeline/chart.js";
import { mono, note, section, span } from "../widgets/dom.js";
import { showKind, showShare, showTime, showWhere } from "../widgets/format.js";
import { siteColumn, tableSection, timeColumn } from "../widgets/table.js";

/** @param {CauseRow} main @param {number} waited */
function causeCell({ cause, cause_call: call, cause_place: place, seconds }, waited) {
  const { name, callers } = place.function;
  const where = place.line || callers ? showWhere(place) : name.replace(/.*::/, "");
  return [`${cause.name} (${showShare(seconds / waited)}), `, mono(call), " ", span("soft", where)];
}

/** @param {RawTimeline} timeline */
function waitSection(timeline) {
  /** @param {WaitRow} row */
  const keyOf = (row) => row.kind + siteKey(row.place, row.call);
  const causes = groupBy(chosenRows(timeline.causes), keyOf);
  const rows = chosenRows(timeline.wait_sites).map((row) => {
    const own = causes.get(keyOf(row));
    return { ...row, main: own && maxBy(own, (cause) => cause.seconds) };
  });
  const kinds = chosenRows(timeline.wait_kind_times).sort((a, b) => b.seconds - a.seconds);
  const totals = kinds.map((row) => `${showKind(row.kind)} ${showTime(row.seconds)}`).join(", ");
  const total = sumOf(kinds, (row) => row.seconds);
  const summary = "Summarised: the lightest causes are left out, so a range may lack its main one.";
  return tableSection({
    title: "Who waited for whom",
    about: totals && `Summed over the ranks: ${totals}.`,
    id: "waits",
    rows,
    columns: [
      { title: "Call", value: "call", code: true },
      siteColumn("Site", (row) => row.place),
      { title: "Time", value: "seconds", format: showTime, shareOf: total },
      { title: "Kind", value: (row) => showKind(row.kind) },
      timeColumn(
        "Passed on",
        "indirect",
        "the part in which the late rank was itself held up in MPI",
      ),
      { title: "Waits", value: "count" },
      {
        title: "Main cause",
        hint: "the rank that was late, its share of this waiting, and the call that it was late to",
        value: (row) => row.main?.cause.name ?? "",
        cell: (row) => row.main && causeCell(row.main, row.seconds),
      },
    ],
    sort: "Time",
    dropped: timeline.wait_sites.dropped,
    notes: [Boolean(timeline.causes.dropped || timeline.causes_cut) && note(summary)],
  });
}

/** @param {RawTimeline} timeline */
export function timelineView(timeline) {
  const mixed = allBlocks().some(
    ({ segments }) => segments.some(isChosen) && !segments.every(isChosen),
  );
  const summary =
    "Summarised: this phase alternates with others more finely than the timeline is cut, so they are drawn too.";
  const chart = section(
    "Timeline",
    "Drag or Ctrl-scroll to zoom, Shift-drag to pan, click a call or message for its source.",
    timeline.lanes ? timelineChart(timeline) : note("None of these ranks has a trace."),
    mixed && note(summary),
  );
  const withoutMpi = !timeline.calls.seen && timeline.regions.seen > 0;
  return withoutMpi ? [chart] : [chart, waitSection(timeline)];
}
