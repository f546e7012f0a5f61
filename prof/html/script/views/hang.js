/** Where each rank of a hung or killed job stood. */
import { choseAll } from "../data/choice.js";
import { names, report } from "../data/report.js";
import { el, mono, note, section } from "../widgets/dom.js";
import { showKind, showTime } from "../widgets/format.js";
import { dataTable, figureColumn, nameColumn, siteColumn } from "../widgets/table.js";

/** @param {RawStuck} stuck */
function groupList({ groups }) {
  const items = groups.map(({ ranks, duration, state, details }) =>
    el(
      "div",
      {},
      el("dt", {}, ranks, el("div", { class: "soft" }, duration)),
      el(
        "dd",
        {},
        state,
        details.map((detail) => el("div", { class: "soft" }, detail)),
      ),
    ),
  );
  return el("dl", { id: "groups" }, items);
}

/** @param {RawStuck} stuck */
function threadTable({ threads, deadlock }) {
  const locked = new Set(deadlock);
  const threaded = new Set(threads.map((row) => row.rank)).size < threads.length;
  const who = (/** @type {RawStuckThread} */ row) =>
    `rank ${row.rank}${threaded ? `, thread ${row.thread}` : ""}`;
  const state = (/** @type {RawStuckThread} */ row) =>
    `${locked.has(row.rank) ? "deadlocked" : row.state}, ${row.fate}`;
  return dataTable({
    id: "threads",
    label: "ranks",
    rows: threads,
    columns: [
      { title: "Rank", value: who },
      {
        title: "State",
        value: state,
        cell: (row) => el("span", { class: locked.has(row.rank) && "alarm" }, state(row)),
      },
      nameColumn("Call", (row) => names.text[row.call]),
      siteColumn("Site", (row) => names.place[row.place]),
      figureColumn("For", (row) => row.seconds ?? NaN, showTime, {
        hint: "in the call, or outside MPI since it",
      }),
      {
        title: "Waits for",
        value: ({ waits_for: ranks, peers }) =>
          ranks.join(", ") + (peers > ranks.length ? ", …" : ""),
      },
    ],
  });
}

export function hangView() {
  const stuck = /** @type {RawStuck} */ (report.stuck);
  const findings = stuck.findings.map(({ kind, text, details }) =>
    el(
      "li",
      { title: showKind(kind) },
      text,
      details.map((detail) => el("div", { class: "soft" }, detail)),
    ),
  );
  return [
    !choseAll() && note("This is the job's last state, whatever the range."),
    section("Why the ranks wait", "", el("ul", { id: "hang", class: "findings" }, findings)),
    stuck.groups.length > 0 &&
      section("Where they stood", "Ranks in the same state are listed together.", groupList(stuck)),
    stuck.threads.length > 0 &&
      section("Rank by rank", "Open a site for its source.", threadTable(stuck)),
    stuck.cut > 0 &&
      note("Summarised: these lists are cut; ", mono("prof -stuck -json"), " has every rank."),
  ];
}
