/** The Timeline view's lists of who waited for whom, and of what the late ranks were doing. */
import { groupBy, maxBy, sumOf } from "../data/arrays.js";
import { choseAll, chosenOptions, chosenRows } from "../data/choice.js";
import { names, siteKey } from "../data/report.js";
import { goToTimeline } from "../timeline/chart.js";
import { showCall } from "../timeline/describe.js";
import { el, mono, note, section, span } from "../widgets/dom.js";
import {
  counted,
  formatOf,
  showKind,
  showShare,
  showShortly,
  showTime,
  showWhere,
} from "../widgets/format.js";
import { siteColumn, tableSection, timeColumn } from "../widgets/table.js";

/** Sets a call and its site in little room. @param {{call: string, place: Place}} site */
export function callCell({ call, place }) {
  const { name, callers } = place.function;
  return [
    mono(call),
    " ",
    span("soft", place.line || callers ? showWhere(place) : showShortly(name)),
  ];
}

/** Names the ranks, as in "ranks 0-2,5". If that would be long, this counts them.
 * @param {{process: Process}[]} rows @param {boolean} partial whether some rows may be missing */
export function showWho(rows, partial) {
  if (!rows.length) return "–";
  if (partial) return `at least ${counted(rows.length, "rank")}`;
  if (rows.length === 1) return rows[0].process.name;
  const ranks = rows.map(({ process }) => process.rank ?? NaN).sort((a, b) => a - b);
  if (Number.isNaN(ranks[0])) return counted(rows.length, "process", "processes");
  const starts = ranks.filter((rank, i) => rank - 1 !== ranks[i - 1]);
  const ends = ranks.filter((rank, i) => rank + 1 !== ranks[i + 1]);
  const spans = starts.map((start, i) => (start < ends[i] ? `${start}-${ends[i]}` : start)).join();
  return spans.length <= 9 ? `ranks ${spans}` : counted(rows.length, "rank");
}

/** Makes a cell that leads to the timeline. @param {string} text @param {() => void} click */
export function timelineButton(text, click) {
  return el(
    "button",
    { class: "to-timeline", title: "Show the longest in the timeline", click },
    text,
  );
}

/** @param {{kind: string, call: string, place: Place}} row */
function waitKey({ kind, call, place }) {
  return kind + siteKey(place, call);
}

/** Finds the longest chosen wait of each site and kind. @param {State} state */
function longestWaits(state) {
  const { waits, sites, raw } = state.trace;
  const siteKeys = sites.map((site) => raw.wait_kinds.map((kind) => waitKey({ ...site, kind })));
  /** @type {Map<string, Hit>} */
  const longest = new Map();
  waits.length.forEach((length, index) => {
    const key = siteKeys[waits.site[index]][waits.amount[index]];
    const best = longest.get(key);
    if ((!best || length > waits.length[best.index]) && state.holds({ kind: "waits", index }))
      longest.set(key, { kind: "waits", index });
  });
  return longest;
}

/** @param {CauseRow} row */
function lateSite(row) {
  return { call: row.cause_call, place: row.cause_place };
}

/** @param {State} state */
export function waitSection(state) {
  const timeline = state.trace.raw;
  const causes = groupBy(chosenRows(timeline.causes), waitKey);
  const waiters = groupBy(chosenRows(timeline.waiters), waitKey);
  const partial = Boolean(timeline.waiters.dropped || timeline.waiters_cut);
  const longest = longestWaits(state);
  const rows = chosenRows(timeline.wait_sites).map((row) => {
    const [key, own] = [waitKey(row), causes.get(waitKey(row))];
    const main = own && maxBy(own, (cause) => cause.seconds);
    return { ...row, main, who: waiters.get(key) ?? [], hit: longest.get(key) };
  });
  const kinds = chosenRows(timeline.wait_kind_times).sort((a, b) => b.seconds - a.seconds);
  const totals = kinds.map((row) => `${showKind(row.kind)} ${showTime(row.seconds)}`).join(", ");
  const total = sumOf(kinds, (row) => row.seconds);
  const summary = "Summarised: the lightest causes are left out, so a range may lack its main one.";
  const stuck = "The waits that never ended are drawn above, but are in no figure here.";
  return tableSection({
    title: "Who waited for whom",
    about: totals && `Summed over the ranks: ${totals}.`,
    id: "waits",
    page: 8,
    rows,
    empty: "No call that returned had waited for another rank.",
    columns: [
      {
        title: "Who",
        hint: "the ranks that waited; click to see their longest wait",
        value: (row) =>
          row.who
            .map((own) => own.process.name)
            .sort()
            .join(", "),
        cell: ({ who, hit }) =>
          hit
            ? timelineButton(showWho(who, partial), () => goToTimeline(state, hit))
            : showWho(who, partial),
      },
      { title: "Call", value: "call", code: true },
      siteColumn("Site", (row) => row.place),
      { title: "Time", value: "seconds", format: showTime, shareOf: total },
      { title: "Kind", value: (row) => showKind(row.kind) },
      {
        title: "Main cause",
        hint: "the rank that was late, its share of this waiting, and the call that it was late to",
        wide: true,
        value: ({ main }) =>
          main ? `${main.cause.name}, late to ${showCall(lateSite(main))}` : "",
        place: ({ main }) => main?.cause_place ?? names.place[0],
        cell: ({ main, seconds }) =>
          main && [
            `${main.cause.name} (${showShare(main.seconds / seconds)}), late to `,
            ...callCell(lateSite(main)),
          ],
      },
      timeColumn(
        "Passed on",
        "indirect",
        "the part in which the late rank was itself held up in MPI",
      ),
      { title: "Waits", value: "count" },
    ],
    sort: "Time",
    dropped: timeline.wait_sites.dropped,
    notes: [
      Boolean(timeline.causes.dropped || timeline.causes_cut) && note(summary),
      timeline.tracks.some((track) => track.stuck_since !== undefined) && note(stuck),
    ],
  });
}

/** Returns the lists of the regions and of the functions that late ranks were in.
 * @param {State} state */
export function lateSection({ trace: { raw, sites } }) {
  const title = "What late ranks were doing";
  if (!raw.wait_sites.rows) return [];
  if (!choseAll()) {
    const command = mono(["prof -waits", ...chosenOptions()].join(" "));
    const text = "This page has that for the whole report. For this part of it, run ";
    return raw.sampler || raw.late_regions.length ? [section(title, "", note(text, command))] : [];
  }
  /** @template {LateRow} Row @param {Format} format @returns {Column<Row>[]} */
  const columns = (format) => [
    { title: "Rank", value: (row) => names.process[row.process].name },
    {
      title: "On the way to",
      wide: true,
      value: (row) => showCall(sites[row.late_to]),
      place: (row) => sites[row.late_to].place,
      cell: (row) => callCell(sites[row.late_to]),
    },
    {
      title: format === showTime ? "Time" : "Count",
      hint: "while others waited for it",
      value: (row) => row.amount,
      format,
    },
    {
      title: "Share",
      hint: "of that rank's way to that call",
      value: (row) => row.share,
      format: showShare,
    },
  ];
  const notes = [raw.late_cut > 0 && note("Summarised: `prof -waits` has the lighter rows too.")];
  const common = { page: 8, notes };
  const regions = tableSection({
    ...common,
    title: "The regions that late ranks were in",
    id: "late-regions",
    sort: "Time",
    rows: raw.late_regions,
    columns: [siteColumn("Region", (row) => sites[row.region].place), ...columns(showTime)],
  });
  const functions = tableSection({
    ...common,
    title,
    about: raw.sampler && "By their samples, while others waited for them.",
    id: "late-functions",
    sort: raw.sampler?.unit === "seconds" ? "Time" : "Count",
    rows: raw.late_functions,
    empty: raw.sampler
      ? "No rank was sampled while another waited for it. It may have slept, or the waits were short; `ssrun -interval 1ms` takes more samples."
      : "`ssrun -mpi_trace -usertime` also shows the functions that late ranks were in.",
    columns: [
      {
        title: "Function",
        wide: true,
        value: (row) => names.function[row.function].name,
        cell: (row) => mono(names.function[row.function].name),
      },
      ...columns(formatOf(raw.sampler ?? { unit: "" })),
      {
        title: "Asleep",
        hint: "the part of those waits in which the rank did not run, and so took no samples",
        value: (row) => row.asleep ?? NaN,
        format: showShare,
      },
    ],
  });
  return raw.late_regions.length ? [regions, functions] : [functions];
}
