/** The Hang view: why the ranks and threads of a hung or killed job wait, and where each is. */
import { choseAll } from "../data/choice.js";
import { names } from "../data/report.js";
import { div, el, note, section, span } from "../widgets/dom.js";
import { showKind, showPeers } from "../widgets/format.js";
import { siteColumn, tableSection, timeColumn } from "../widgets/table.js";

/** These lead up to the name of the thread's call. @type {Record<string, string>} */
const STATE_WORDS = {
  inside: "in",
  polling: "polling with",
  working: "computing between calls of",
  outside: "outside MPI, after",
};

/** @type {Record<string, string>} */
const FATE_WORDS = {
  running: "still running",
  killed: "killed with the job",
  died: "died before the others",
  finished: "done with MPI",
  unknown: "unknown",
};

/** @param {Stuck} stuck */
function threadSection({ threads, deadlock }) {
  const locked = new Set(deadlock);
  const threaded = new Set(threads.map((row) => row.rank)).size < threads.length;
  /** @param {StuckThread} row */
  const isLocked = (row) => locked.has(row.rank) && row.blocked > 0;
  /** @param {StuckThread} row */
  const state = (row) => {
    const words = `${isLocked(row) ? "deadlocked " : ""}${STATE_WORDS[row.state]}`;
    return row.call ? `${words} ${names.text[row.call]}` : "no call known";
  };
  return tableSection({
    title: "Rank by rank",
    about: "Open a site for its source.",
    id: "threads",
    rows: threads,
    columns: [
      {
        title: "Rank",
        value: (row) => `rank ${row.rank}${threaded ? `, thread ${row.thread}` : ""}`,
      },
      {
        title: "State",
        value: state,
        cell: (row) => span(isLocked(row) ? "alarm" : "", state(row)),
      },
      siteColumn("Site", (row) => names.place[row.place]),
      timeColumn("For", (row) => row.seconds ?? NaN, "in the call, or outside MPI since it"),
      { title: "Waits for", value: (row) => showPeers(row.waits_for, row.peers) },
      { title: "Process", value: (row) => FATE_WORDS[row.fate] },
    ],
  });
}

/** @param {Stuck} stuck */
export function hangView(stuck) {
  /** @param {string[]} details */
  const lines = (details) => details.map((detail) => div("soft", detail));
  const findings = stuck.findings.map(({ kind, text, details }) =>
    el("li", { title: showKind(kind) }, text, lines(details)),
  );
  /** @param {Stuck["groups"][0]} group */
  const entry = ({ ranks, duration, state, details }) =>
    div("", el("dt", {}, ranks, div("soft", duration)), el("dd", {}, state, lines(details)));
  const groups = stuck.groups.map(entry);
  const teams = stuck.team_groups.map(entry);
  const title = `Why the ${teams.length > 0 && groups.length === 0 ? "threads" : "ranks"} wait`;
  const numbered = "Threads have their numbers in their teams.";
  const about = "Ranks in the same state are listed together.";
  return [
    !choseAll() && note("This is the job's last state, whatever the range."),
    section(title, "", el("ul", { id: "hang", class: "findings" }, findings)),
    groups.length > 0 && section("Where they stood", about, el("dl", { id: "groups" }, groups)),
    teams.length > 0 && section("OpenMP threads", numbered, el("dl", { id: "teams" }, teams)),
    stuck.threads.length > 0 && threadSection(stuck),
    stuck.cut > 0 && note("Summarised: these lists are cut; `prof -stuck -json` has every rank."),
  ];
}
