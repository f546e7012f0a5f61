/** The first view: the summary, the warnings, the time by phase and by rank, and all findings. */
import { rankChart } from "../charts/rank_chart.js";
import { seriesSection } from "../charts/series.js";
import { maxOf, sumOf } from "../data/arrays.js";
import { addressOf, chosenRows } from "../data/choice.js";
import { report } from "../data/report.js";
import {
  chosenPhases,
  allMpi,
  efficiencyOf,
  hasMpi,
  insideMpi,
  mpiTimes,
  outsideMpi,
  totalTimes,
} from "../data/times.js";
import { div, el, note, section, tile } from "../widgets/dom.js";
import { counted, showShare, showTime } from "../widgets/format.js";
import { dataTable, tableSection, timeColumn } from "../widgets/table.js";
import { longestBar, timeBar, timeLegend } from "../widgets/time_bar.js";
import { findingList } from "./findings.js";
import { summarySection } from "./summary.js";
import { splitTiles, whatIfSection } from "./whatif.js";

const OVERVIEW_ROWS = 16;

/** @template {Times} Row @param {Row[]} rows @returns {Column<Row>} */
function timeBarColumn(rows) {
  const full = longestBar(rows);
  return { title: "Time", value: "seconds", wide: true, cell: (row) => timeBar(row, full) };
}

function phaseSection() {
  const rows = chosenPhases();
  if (rows.length < 2) return null;
  const processes = new Set(rows.flatMap((row) => row.rows.map((own) => own.process))).size;
  const total = sumOf(rows, (row) => row.seconds);
  const parallel = hasMpi() && processes > 1;
  return tableSection({
    title: "Time by phase",
    about: "A phase is the intervals that a caliper label opens. Pick one by its name.",
    id: "phases",
    rows,
    page: OVERVIEW_ROWS,
    sort: rows.length > OVERVIEW_ROWS ? "Share" : undefined,
    columns: [
      {
        title: "Phase",
        value: "name",
        cell: ({ name, pick }) =>
          pick ? el("a", { class: "label", href: addressOf(pick) }, name) : name,
      },
      timeBarColumn(rows),
      {
        title: processes > 1 ? "Mean" : "Total",
        hint: processes > 1 ? "over the processes that had the phase" : undefined,
        value: (row) => row.seconds / row.rows.length,
        format: showTime,
      },
      rows.some((row) => row.rows.length < processes) && {
        title: "Processes",
        hint: "that had the phase",
        value: (row) => row.rows.length,
      },
      { title: "Share", value: (row) => row.seconds / total, format: showShare },
      {
        title: "Intervals",
        hint: "in the process that has most",
        value: (row) => maxOf(row.rows, (own) => own.intervals),
      },
      hasMpi() && {
        title: "In MPI",
        hint: "of the phase, starting and ending MPI included",
        value: (row) => allMpi(row) / row.recorded,
        format: showShare,
      },
      parallel && {
        title: "Load balance",
        hint: "the mean time outside MPI over the longest, if every process had the phase",
        value: (row) => (row.rows.length < processes ? NaN : efficiencyOf(row.rows).balance),
        format: showShare,
      },
    ],
  });
}

/** @param {TimesRow} row */
function showEnding({ process: { ended, status } }) {
  return ended === "signal" || (ended === "exit" && status) ? `${ended} ${status}` : ended;
}

/** @param {TimesRow[]} times */
function rankSection(times) {
  const waits = report.timeline ? chosenRows(report.timeline.wait_ranks) : [];
  const waitsOf = new Map(waits.map((row) => [row.process, row]));
  const noWaits = { waited: 0, caused: 0, on_path: 0 };
  const rows = times.map((row) => ({ ...noWaits, ...waitsOf.get(row.process), ...row }));
  const [mpi, many] = [hasMpi(), rows.length > OVERVIEW_ROWS];
  const traced = mpi && Boolean(report.timeline);
  const noun = rows.some((row) => row.process.rank !== null) ? "Rank" : "Process";
  const hosts = new Set(rows.map((row) => row.process.host));
  const title = `Time by ${noun.toLowerCase()}`;
  const table = dataTable(title, {
    id: "ranks",
    rows,
    page: many ? 8 : OVERVIEW_ROWS,
    sort: many ? (mpi ? "Outside MPI" : "Total") : undefined,
    columns: [
      { title: noun, value: (row) => row.process.name },
      timeBarColumn(rows),
      timeColumn("Total", "seconds"),
      mpi && timeColumn("Outside MPI", outsideMpi),
      mpi && timeColumn("In MPI", insideMpi, "without starting and ending it"),
      traced && timeColumn("Waited", "waited"),
      traced && timeColumn("Caused", "caused", "how long others waited for it"),
      traced && timeColumn("On path", "on_path", "its time on the critical path"),
      hosts.size > 1 && { title: "Host", value: (row) => row.process.host },
      rows.some((row) => showEnding(row) !== "exit") && { title: "Ended", value: showEnding },
    ],
  });
  return Object.assign(section(title, "", many && rankChart(rows), table), { id: "by-rank" });
}

function mpiTiles() {
  const rows = mpiTimes();
  if (!rows.length) return null;
  const total = totalTimes(rows);
  const share = insideMpi(total) / (insideMpi(total) + outsideMpi(total)) || 0;
  const { parallel, balance, communication } = efficiencyOf(rows);
  return div(
    "tiles",
    tile("mpi-share", share, showShare, "of the time in MPI"),
    rows.length > 1 && [
      tile("mpi-parallel", parallel, showShare, "parallel efficiency"),
      tile("mpi-load_balance", balance, showShare, "load balance"),
      tile("mpi-communication", communication, showShare, "communication efficiency"),
      ...splitTiles(),
    ],
  );
}

function warningBox() {
  const items = report.warnings.map((text) => el("li", {}, text));
  if (!items.length) return null;
  const summary = el("summary", {}, counted(items.length, "warning"));
  return el("details", { id: "warnings", open: items.length <= 4 }, summary, el("ul", {}, items));
}

export function overviewView() {
  const times = chosenRows(report.times);
  if (!times.length) return [warningBox(), note("No interval of this range has that label.")];
  return [
    summarySection(),
    warningBox(),
    mpiTiles(),
    seriesSection(),
    timeLegend(totalTimes(times)),
    phaseSection(),
    rankSection(times),
    whatIfSection(),
    section("All findings", "", findingList()),
  ];
}
