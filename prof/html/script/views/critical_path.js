/** The Timeline view's section on the critical path: its length, and its stretches of code. */
import { groupBy, maxBy, sumOf } from "../data/arrays.js";
import { choseAll, chosenRows, isChosen } from "../data/choice.js";
import { mergeGroups, report, siteKey } from "../data/report.js";
import { goToTimeline } from "../timeline/chart.js";
import { showCall } from "../timeline/describe.js";
import { eventAt } from "../timeline/trace.js";
import { button, div, el, note, section } from "../widgets/dom.js";
import { showShare, showTime } from "../widgets/format.js";
import { dataTable } from "../widgets/table.js";
import { callCell, showWho, timelineButton } from "./waits.js";

/** Words a stretch as `prof -waits` does.
 * @template Site @param {StretchRow} row
 * @param {(site: {call: string, place: Place}) => Site} show */
function stretchWords({ inside, from, from_place, to, to_place }, show) {
  const start = from ? show({ call: from, place: from_place }) : "the start";
  const end = to ? show({ call: to, place: to_place }) : "the end";
  if (inside === "region") return ["in the ", end];
  if (inside === "thread_wait") return ["waiting in the ", end];
  if (inside === "call") return ["inside ", end];
  if (!from && !to) return ["in serial code"];
  const same = siteKey(from_place, from) === siteKey(to_place, to);
  return same ? ["between calls of ", end] : ["from ", start, " to ", end];
}

/** @param {StretchRow} row */
function stretchKey({ inside, from, from_place, to, to_place }) {
  return [inside, siteKey(from_place, from), siteKey(to_place, to)].join("\n");
}

/** Shows the longest time for which the path stayed in a stretch. A start does not merge over
 * segments, so this looks at each of them.
 * @param {State} state @param {number} index is the stretch's row */
function showLongestStay(state, index) {
  const { trace } = state;
  const segments = mergeGroups(trace.raw.stretches, (segment) =>
    isChosen(segment) ? segment : -1,
  );
  const own = [...segments.values()].flat().filter((row) => row.index === index);
  const { longest, longest_start: start } = maxBy(own, (row) => row.longest);
  const [from, to] = [start * 1e9, (start + longest) * 1e9];
  const hits = trace.lanes.flat().map((track) => eventAt(trace, "path", track, (from + to) / 2));
  goToTimeline(state, hits.find(Boolean), { from, to });
}

/** @param {State} state */
export function pathSection(state) {
  const { path_kinds, stretches, stretch_ranks } = state.trace.raw;
  const kinds = chosenRows(path_kinds);
  const total = sumOf(kinds, (row) => row.seconds);
  const inMpi = kinds.find((row) => row.inside === "call")?.seconds ?? 0;
  const ranks = groupBy(chosenRows(stretch_ranks), stretchKey);
  const rows = chosenRows(stretches).map((row) => ({
    ...row,
    who: ranks.get(stretchKey(row)) ?? [],
  }));
  /** @param {(typeof rows)[number]} row */
  const whoText = ({ who, seconds }) => {
    const text = showWho(who, stretch_ranks.dropped > 0);
    if (who.length < 2) return text;
    const most = maxBy(who, (own) => own.seconds);
    return `${text} (${showShare(most.seconds / seconds)} on ${most.process.name})`;
  };
  const table = dataTable("Stretches", {
    id: "stretches",
    rows,
    columns: [
      {
        title: "On",
        hint: "the ranks; click to see the path's longest stay in this stretch",
        value: whoText,
        cell: (row) => timelineButton(whoText(row), () => showLongestStay(state, row.index)),
      },
      {
        title: "Stretch of code",
        wide: true,
        value: (row) => stretchWords(row, showCall).join(""),
        place: (row) => (row.to ? row.to_place : row.from_place),
        cell: (row) => stretchWords(row, callCell).flat(),
      },
      { title: "Time", value: "seconds", format: showTime, shareOf: total },
    ],
    sort: "Time",
    page: 8,
    dropped: stretches.dropped,
  });
  const [first] = state.stops("path", state.trace.lanes.flat());
  const follow = () => goToTimeline(state, { kind: "path", index: first });
  const length = el("b", { id: "path-length", "data-value": total }, showTime(total));
  const share = el("b", { id: "path-mpi", "data-value": inMpi }, showShare(inMpi / total));
  const hidden = "This leaves out the part of the path on the ranks that `-ranks` left out.";
  return section(
    "Critical path",
    "The chain of work that decides when the run ends. Only work on it delays the end.",
    total > 0 &&
      div(
        "controls",
        el(
          "span",
          {},
          "It is ",
          length,
          " long",
          inMpi > 0 && [", and ", share, " of it is inside MPI"],
          ".",
        ),
        first !== undefined && button("path-follow", "Step along it", follow),
      ),
    table,
    Boolean(report.run.ranks) && !choseAll() && note(hidden),
  );
}
