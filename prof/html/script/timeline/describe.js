/** Says in words what an event of the timeline is. The tooltip and the details both show this. */
import { groupBy, sumOf } from "../data/arrays.js";
import { names, report } from "../data/report.js";
import {
  counted,
  showBytes,
  showKind,
  showMoment,
  showPeers,
  showShare,
  showSite,
  showTime,
} from "../widgets/format.js";
import { DRAWN, eventAt, eventsIn, spanOf } from "./trace.js";

/** These are the bits of a call's tag, as in lanes.h. */
const UNFINISHED = 1;
export const CUT = 2 | 4;
const CUT_WORDS = ["", "began earlier", "ended later", "began earlier and ended later"];

/** A sentence names this many functions or calls. */
const NAMED_SHARES = 3;

/** @param {{call: string, place: Place}} site */
export function showCall({ call, place }) {
  return `${call} in ${showSite(place)}`;
}

/** Names the time in which a thread has no event. @param {Trace} trace @param {number} [track] */
export function outsideName({ regions, raw }, track = -1) {
  return raw.tracks[track]?.worker ? "idle" : regions.seen ? "in serial code" : "outside MPI";
}

/** Lists the largest shares, as in "90.0% in relax, 10.0% in react". @param {Share[]} shares */
function showShares(shares) {
  const largest = shares.sort((a, b) => b.share - a.share).slice(0, NAMED_SHARES);
  const texts = largest.map(({ name, share }) => `${showShare(share)} ${name}`);
  return texts.join(", ") + (shares.length > NAMED_SHARES ? ", and others" : "");
}

/** Adds up the amounts that have the same name, as shares of them all.
 * @param {{name: string, amount: number}[]} parts @returns {Share[]} */
function sharesByName(parts) {
  const all = sumOf(parts, (part) => part.amount);
  return [...groupBy(parts, (part) => part.name)]
    .map(([name, own]) => ({ name, share: sumOf(own, (part) => part.amount) / all }))
    .filter(({ share }) => share >= 0.0005);
}

/** Divides the samples of a track in a period by function.
 * @param {Trace} trace @param {number} track @param {Period} period */
function sampleLine({ samples, raw }, track, period) {
  if (!raw.sampler) return "";
  const { step, unit, period: interval } = raw.sampler;
  const parts = eventsIn(samples, [track], period).map((i) => {
    return { name: `in ${names.place[samples.site[i]].function.name}`, amount: samples.amount[i] };
  });
  const kept = step > 1 ? ` (this file has 1 in ${step})` : "";
  const rate = unit === "seconds" ? `; the sampling interval is ${showTime(interval)}` : "";
  if (!parts.length) return `It has no sample in that time${kept}${rate}.`;
  return `It has ${counted(parts.length, "sample")} in that time${kept}: ${showShares(sharesByName(parts))}.`;
}

/** Divides a period of a track among its calls and regions.
 * @param {Trace} trace @param {number} track @param {Period} period */
function tracedShares(trace, track, { from, to }) {
  const parts = /** @type {const} */ ([...DRAWN, "gaps"]).flatMap((kind) => {
    const { start, end, site, amount } = trace[kind];
    return eventsIn(trace[kind], [track], { from, to }).map((i) => ({
      name:
        kind === "gaps" ? trace.raw.gap_kinds[amount[i]] : `in ${showCall(trace.sites[site[i]])}`,
      amount: Math.min(end[i], to) - Math.max(start[i], from),
    }));
  });
  const unborn = Math.min(trace.raw.tracks[track].start, to) - from;
  parts.push({ name: "not started yet", amount: Math.max(unborn, 0) });
  const name =
    outsideName(trace, track) + (trace.hasAll ? "" : " or in events too short for this file");
  return sharesByName([...parts, { name, amount: to - from - sumOf(parts, (own) => own.amount) }]);
}

/** Says what a track did in a period.
 * @param {Trace} trace @param {number} track @param {Period} period */
function doingLines(trace, track, period) {
  const who = trace.trackNames[track];
  if (trace.raw.tracks[track].lane === null) return [`This report leaves out ${who}.`];
  const shares = showShares(tracedShares(trace, track, period));
  return [`Meanwhile ${who} was ${shares}.`, sampleLine(trace, track, period)];
}

/** Gives prof's own figures for all the waits that had this wait's cause.
 * @param {Trace} trace @param {number} wait */
function usualCauseLine({ raw, waits, sites }, wait) {
  const { process } = raw.tracks[waits.other_track[wait]];
  const same = (/** @type {LateRow} */ row) =>
    row.process === process && row.late_to === waits.other_site[wait];
  const regions = raw.late_regions
    .filter(same)
    .map(({ region, share }) => ({ name: `in the ${showCall(sites[region])}`, share }));
  const functions = raw.late_functions
    .filter(same)
    .map((row) => ({ name: `in ${names.function[row.function].name}`, share: row.share }));
  const lists = [
    regions.length > 0 && `it was ${showShares(regions)}`,
    functions.length > 0 && `its samples were ${showShares(functions)}`,
  ].filter(Boolean);
  const lead = `In all of the report's waits for ${names.process[process].name} to reach that call`;
  return lists.length ? `${lead}, ${lists.join(", and ")}.` : "";
}

/** @param {Trace} trace @param {number} index */
function waitLines(trace, index) {
  const { waits, trackNames, sites, raw } = trace;
  const [time, why] = [showTime(waits.length[index] / 1e9), raw.wait_kinds[waits.amount[index]]];
  const [track, call] = [waits.other_track[index], showCall(sites[waits.other_site[index]])];
  const period = spanOf(trace, { kind: "waits", index });
  return [
    `It waited ${time} (${showKind(why)}) for ${trackNames[track]}, which was late to ${call}.`,
    ...doingLines(trace, track, period),
    usualCauseLine(trace, index),
  ];
}

/** Returns the wait that an event is or holds, if any. @param {Trace} trace @param {Hit} hit */
export function waitOf(trace, hit) {
  if (hit.kind === "waits") return hit.index;
  const { from, to } = spanOf(trace, hit);
  const track = trace[hit.kind].track[hit.index];
  if (hit.kind === "calls")
    return eventsIn(trace.waits, [track], { from: from + 1, to: to - 1 })[0];
}

/** Tells whether an event is part of the wait that its thread never left.
 * @param {Trace} trace @param {Hit} hit */
export function isStuck({ calls, raw }, { kind, index }) {
  const since = kind === "calls" ? raw.tracks[calls.track[index]].stuck_since : undefined;
  return since !== undefined && calls.end[index] > since;
}

/** @param {Trace} trace @param {number} track */
function stuckLine({ raw }, track) {
  const { process, thread } = raw.tracks[track];
  const { rank } = names.process[process];
  const own = report.stuck?.threads.find((row) => row.rank === rank && row.thread === thread);
  const peers = own?.peers ? ` for ${showPeers(own.waits_for, own.peers)}` : "";
  return `It was still waiting${peers} when the trace ended.`;
}

/** @param {Trace} trace @param {Hit} hit */
function callLines(trace, hit) {
  const { track, amount, tag } = trace[hit.kind];
  const [i, wait] = [hit.index, waitOf(trace, hit)];
  const cut = CUT_WORDS[(tag[i] & CUT) >> 1];
  const unfinished = tag[i] & UNFINISHED ? "It had not returned when the trace ended." : "";
  return [
    cut && `It is cut: it ${cut}, outside the time that this report covers.`,
    amount[i] ? `It stands for ${counted(amount[i], "poll")} that found nothing.` : "",
    isStuck(trace, hit) ? stuckLine(trace, track[i]) : unfinished,
    ...(wait === undefined ? [] : waitLines(trace, wait)),
  ];
}

/** Returns the event's heading, and then the other lines.
 * @param {Trace} trace @param {Hit} hit @returns {string[]} */
export function describeHit(trace, hit) {
  const { trackNames, sites } = trace;
  const { start, end, length, track, site, other_track, other_site, amount, tag } = trace[hit.kind];
  const [i, who] = [hit.index, trackNames[track[hit.index]]];
  const moment = `${showMoment(start[i], 1)} s`;
  const when = `${showTime(length[i] / 1e9)}, from ${moment}`;
  if (hit.kind === "samples")
    return [`${who}: a sample in ${showSite(names.place[site[i]])}`, `at ${moment}`];
  if (hit.kind === "messages")
    return [
      `Message from ${who} to ${trackNames[other_track[i]]}`,
      `${amount[i] ? showBytes(amount[i]) : "empty"}, tag ${tag[i]}; ${when}`,
      `sent by ${showCall(sites[site[i]])}`,
      `received by ${showCall(sites[other_site[i]])}`,
    ];
  if (hit.kind === "path") {
    const doing = doingLines(trace, track[i], spanOf(trace, hit));
    return [`The critical path, on ${who}`, when, ...doing].filter(Boolean);
  }
  const call = hit.kind === "waits" && eventAt(trace, "calls", track[i], end[i] - 1);
  if (call) return describeHit(trace, call);
  const rest = hit.kind === "waits" ? waitLines(trace, i) : callLines(trace, hit);
  return [`${who}: ${showCall(sites[site[i]])}`, when, ...rest].filter(Boolean);
}
