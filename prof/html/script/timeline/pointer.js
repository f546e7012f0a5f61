/** Zooms, pans and selects in the timeline with a mouse, its wheel, or fingers. */
import { clamp } from "../data/arrays.js";
import { hideTip, tooltip } from "../widgets/input.js";
import { describePoint, hitAt } from "./hits.js";
import { LANES_LEFT, LANES_TOP, sceneOf } from "./paint.js";
import { FEWEST_LANES } from "./state.js";

/** A pointer that moves by fewer pixels than this clicks. */
const CLICK_DISTANCE = 5;

/** @param {State} state @param {HTMLCanvasElement} canvas
 * @param {HTMLElement} band lies over the canvas, and marks the box that the user drags */
export function followPointer(state, canvas, band) {
  /** These are the pointers that are down, by their ids. @type {Map<number, Drag>} */
  const drags = new Map();
  const scene = () => sceneOf(state, canvas);

  /** Returns the dragged box. It has the lanes' full height, unless the user can zoom into lanes.
   * @param {Drag} drag */
  const boxOf = ({ start, now }) => {
    const xs = [start.x, now.x].map((x) => clamp(x, LANES_LEFT, canvas.clientWidth));
    const ys = [start.y, now.y].map((y) => clamp(y, LANES_TOP, canvas.clientHeight));
    const full = state.view.bottom - state.view.top <= FEWEST_LANES || Math.abs(ys[0] - ys[1]) < 12;
    const top = full ? LANES_TOP : Math.min(...ys);
    const bottom = full ? canvas.clientHeight : Math.max(...ys);
    return { left: Math.min(...xs), right: Math.max(...xs), top, bottom };
  };
  /** Keeps under each of two fingers the time that it first touched.
   * @param {Drag} one @param {Drag} other */
  const pinch = (one, other) => {
    const { from, to } = one.view;
    const apart = (/** @type {"start" | "now"} */ at) =>
      Math.max(Math.abs(one[at].x - other[at].x), 20);
    const middle = (/** @type {"start" | "now"} */ at) =>
      ((one[at].x + other[at].x) / 2 - LANES_LEFT) / (canvas.clientWidth - LANES_LEFT);
    const length = ((to - from) * apart("start")) / apart("now");
    const left = from + middle("start") * (to - from) - middle("now") * length;
    state.show({ from: left, to: left + length });
  };
  /** When a finger comes or goes, the gesture starts anew from what is in view. */
  const restart = () => {
    for (const drag of drags.values())
      Object.assign(drag, { start: drag.now, view: state.view, moved: true });
  };
  /** @param {PointerEvent} event */
  const endDrag = ({ pointerId }) => {
    drags.delete(pointerId);
    band.hidden = true;
    restart();
  };
  const tip = tooltip(({ offsetX, offsetY }) => describePoint(scene(), offsetX, offsetY));

  canvas.onpointerdown = (event) => {
    if (event.button > 1) return;
    const pans = event.shiftKey || event.button === 1 || event.pointerType === "touch";
    const start = { x: event.offsetX, y: event.offsetY };
    drags.set(event.pointerId, { start, now: start, view: state.view, pans, moved: false });
    if (drags.size > 1) restart();
    canvas.setPointerCapture(event.pointerId);
    hideTip();
  };
  canvas.onpointermove = (event) => {
    const drag = drags.get(event.pointerId);
    if (!drag) return tip.pointermove(event);
    drag.now = { x: event.offsetX, y: event.offsetY };
    const [x, y, { scale, pitch }] = [
      drag.start.x - drag.now.x,
      drag.start.y - drag.now.y,
      scene(),
    ];
    drag.moved ||= Math.hypot(x, y) >= CLICK_DISTANCE;
    if (!drag.moved) return;
    const [one, other] = drags.values();
    if (other) return pinch(one, other);
    if (drag.pans) return state.pan(x / scale, Math.round(y / pitch), drag.view);
    const { left, right, top, bottom } = boxOf(drag);
    band.hidden = false;
    band.style.cssText = `left:${left}px;top:${top}px;width:${right - left}px;height:${bottom - top}px`;
  };
  canvas.onpointerup = (event) => {
    const drag = drags.get(event.pointerId);
    endDrag(event);
    if (drag && !drag.moved) return state.select(hitAt(scene(), drag.start.x, drag.start.y));
    const box = drag && !drag.pans && boxOf(drag);
    if (!box || box.right - box.left < CLICK_DISTANCE) return;
    const { timeAt, laneAt } = scene();
    const [from, to] = [timeAt(box.left), timeAt(box.right)];
    state.show({ from, to, top: laneAt(box.top), bottom: laneAt(box.bottom - 1) + 1 });
  };
  canvas.onpointercancel = endDrag;
  canvas.onpointerleave = hideTip;
  canvas.ondblclick = () => state.show(state.home);
  canvas.onwheel = (event) => {
    const { deltaX, deltaY, offsetX } = event;
    if (event.ctrlKey || event.metaKey)
      state.zoom(Math.exp(clamp(deltaY, -40, 40) / 100), scene().timeAt(offsetX));
    else if (event.shiftKey || Math.abs(deltaX) > Math.abs(deltaY))
      state.pan((deltaX || deltaY) / scene().scale, 0);
    else return;
    event.preventDefault();
  };
}
