/** Zooms, pans and selects in the timeline with the pointer and the wheel. */
import { clamp } from "../data/arrays.js";
import { hideTip, tooltip } from "../widgets/input.js";
import { describePoint, hitAt } from "./hits.js";
import { LANES_LEFT, LANES_TOP, sceneOf } from "./paint.js";
import { FEWEST_LANES } from "./state.js";

/** @param {State} state @param {HTMLCanvasElement} canvas
 * @param {HTMLElement} band lies over the canvas, and marks the box that the user drags */
export function followPointer(state, canvas, band) {
  /** @type {Drag | null} */
  let drag = null;
  const scene = () => sceneOf(state, canvas);

  /** Returns the dragged box. It has the lanes' full height, unless the user can zoom into lanes.
   * @param {PointerEvent} event @param {Drag} start */
  const boxOf = ({ offsetX, offsetY }, start) => {
    const x = clamp(offsetX, LANES_LEFT, canvas.clientWidth);
    const y = clamp(offsetY, LANES_TOP, canvas.clientHeight);
    const full = start.view.bottom - start.view.top <= FEWEST_LANES || Math.abs(y - start.y) < 12;
    const top = full ? LANES_TOP : Math.min(y, start.y);
    const bottom = full ? canvas.clientHeight : Math.max(y, start.y);
    return { left: Math.min(x, start.x), right: Math.max(x, start.x), top, bottom };
  };
  const tip = tooltip(({ offsetX, offsetY }) => describePoint(scene(), offsetX, offsetY));
  const endDrag = () => {
    drag = null;
    band.hidden = true;
  };

  canvas.onpointerdown = (event) => {
    if (event.button > 1) return;
    const pans = event.shiftKey || event.button === 1;
    drag = { x: event.offsetX, y: event.offsetY, view: state.view, pans };
    canvas.setPointerCapture(event.pointerId);
    hideTip();
  };
  canvas.onpointermove = (event) => {
    if (!drag) return tip.pointermove(event);
    const [x, y, { scale, pitch }] = [drag.x - event.offsetX, drag.y - event.offsetY, scene()];
    if (drag.pans) return state.pan(x / scale, Math.round(y / pitch), drag.view);
    const { left, right, top, bottom } = boxOf(event, drag);
    band.hidden = false;
    band.style.cssText = `left:${left}px;top:${top}px;width:${right - left}px;height:${bottom - top}px`;
  };
  canvas.onpointerup = (event) => {
    const box = drag && !drag.pans && boxOf(event, drag);
    endDrag();
    if (!box) return;
    if (box.right - box.left < 5) return state.select(hitAt(scene(), event.offsetX, event.offsetY));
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
