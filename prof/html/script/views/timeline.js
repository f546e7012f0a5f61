/** The view of a trace: its timeline, and who waited for whom. */
import { choice, isChosen } from "../data/choice.js";
import { siteKey } from "../data/figures.js";
import { allBlocks, blockIsChosen } from "../data/phases.js";
import { groupBy, heaviest, mergeRows, report, sumOf } from "../data/report.js";
import { timelineChart } from "../timeline/chart.js";
import { el, mono, note, section } from "../widgets/dom.js";
import { showCount, showKind, showShare, showTime, showWhere } from "../widgets/format.js";
import { dataTable, figureColumn, nameColumn, siteColumn } from "../widgets/table.js";

/** @param {Place} place */
function shortSite(place) {
  return place.line ? showWhere(place) : place.function.name.replace(/.*::/, "");
}

/** Each place of waiting, with its main cause unless that was too light to keep. @param {RawTimeline} timeline */
function waitSites(timeline) {
  const keyOf = (/** @type {WaitRow} */ row) => row.kind + siteKey(row.call, row.place);
  const causes = groupBy(mergeRows(timeline.causes, isChosen), keyOf);
  return mergeRows(timeline.wait_sites, isChosen).map((row) => ({
    ...row,
    main: heaviest(causes.get(keyOf(row)) ?? [], (cause) => cause.seconds).at(0),
  }));
}

/** @param {RawTimeline} timeline */
function waitSection(timeline) {
  const kinds = mergeRows(timeline.wait_kind_times, isChosen);
  const total = sumOf(kinds, (row) => row.seconds);
  const table = dataTable({
    id: "waits",
    label: "waits",
    rows: waitSites(timeline),
    columns: [
      nameColumn("Call", (row) => row.call),
      siteColumn("Site", (row) => row.place),

      figureColumn("Time", (row) => row.seconds, showTime, { shareOf: total }),
      { title: "Kind", value: (row) => showKind(row.kind) },
      figureColumn("Passed on", (row) => row.indirect, showTime, {
        hint: "the part in which the late rank was itself held up in MPI",
      }),
      figureColumn("Waits", (row) => row.count, showCount),
      {
        title: "Main cause",
        hint: "the rank that was late, its share of this waiting, and the call that it was late to",
        value: (row) => row.main?.cause.name ?? "",
        cell: ({ main, seconds }) =>
          main &&
          el(
            "span",
            {},
            `${main.cause.name} (${showShare(main.seconds / seconds)}), `,
            mono(main.cause_call),
            " ",
            el("span", { class: "soft" }, shortSite(main.cause_place)),
          ),
      },
    ],
    sort: "Time",
    dropped: timeline.wait_sites.dropped,
  });
  const parts = heaviest(kinds, (row) => row.seconds).map(
    (row) => `${showKind(row.kind)} ${showTime(row.seconds)}`,
  );
  return section(
    "Who waited for whom",
    parts.length ? `Summed over the ranks: ${parts.join(", ")}.` : "",
    table,
    Boolean(timeline.causes.dropped || timeline.causes_cut) &&
      note("Summarised: the lightest causes are left out, so a range may lack its main one."),
  );
}

export function timelineView() {
  const mixed =
    choice.phase >= 0 &&
    allBlocks().some((block) => blockIsChosen(block) && block.kinds.length > 1);
  return [
    section(
      "Timeline",
      "Drag or Ctrl-scroll to zoom, Shift-drag to pan, click a call or message for its source.",
      report.timeline?.lanes ? timelineChart() : note("None of these ranks has a trace."),
      mixed &&
        note(
          "Summarised: this phase alternates with others more finely than the timeline is cut, so they are drawn too.",
        ),
    ),
    report.timeline && waitSection(report.timeline),
  ];
}
