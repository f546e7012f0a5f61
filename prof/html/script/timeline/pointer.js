/** Zooms, pans and picks in the timeline by pointer and wheel. */
import { clamp } from "../data/report.js";
import { el, hideTip, showTip } from "../widgets/dom.js";
import { describeHit, describeLane, hitAt } from "./hits.js";
import { LANES_LEFT, LANES_TOP } from "./paint.js";

/** @typedef {{x: number, y: number, view: Viewport, pans: boolean}} Drag */

/** Up to this many lanes are always shown together. */
export const FEWEST_LANES = 24;

/**
 * Gives the element that marks a drag, to lay over the canvas.
 * @param {HTMLCanvasElement} canvas
 * @param {object} timeline
 * @param {() => import("./paint.js").Scene} timeline.scene
 * @param {() => number[]} timeline.messages those that are drawn
 * @param {(changes: Partial<Viewport>) => void} timeline.show
 * @param {(factor: number, at: number) => void} timeline.zoom
 * @param {(time: number, lanes: number, base?: Viewport) => void} timeline.pan
 * @param {(hit: Hit | null) => void} timeline.pick
 * @param {() => void} timeline.fit
 */
export function followPointer(canvas, { scene, messages, show, zoom, pan, pick, fit }) {
  /** @type {Drag | null} */
  let drag = null;
  const band = el("div", { class: "band", hidden: true });

  /** The box from where the drag began. It is as high as the canvas unless there are lanes to zoom into. @param {PointerEvent} event @param {Drag} start */
  const boxOf = (event, start) => {
    const [x, y] = [
      clamp(event.offsetX, LANES_LEFT, canvas.clientWidth),
      clamp(event.offsetY, LANES_TOP, canvas.clientHeight),
    ];
    const tall = start.view.bottom - start.view.top <= FEWEST_LANES || Math.abs(y - start.y) < 12;
    const [top, bottom] = tall
      ? [LANES_TOP, canvas.clientHeight]
      : [Math.min(y, start.y), Math.max(y, start.y)];
    return { left: Math.min(x, start.x), right: Math.max(x, start.x), top, bottom };
  };
  /** @param {PointerEvent} event */
  const move = (event) => {
    const now = scene();
    if (!drag) {
      const under = hitAt(now, messages(), event.offsetX, event.offsetY);
      const lines = under
        ? describeHit(now.trace, under)
        : describeLane(now, event.offsetX, event.offsetY);
      return showTip(event, event.offsetX < LANES_LEFT || event.offsetY < LANES_TOP ? [] : lines);
    }
    if (drag.pans)
      return pan(
        (drag.x - event.offsetX) / now.scale,
        Math.round((drag.y - event.offsetY) / now.pitch),
        drag.view,
      );
    const { left, right, top, bottom } = boxOf(event, drag);
    band.hidden = false;
    band.style.cssText = `left:${left}px;top:${top}px;width:${right - left}px;height:${bottom - top}px`;
  };
  /** @param {PointerEvent} event */
  const release = (event) => {
    const [start, now] = [drag, scene()];
    drag = null;
    band.hidden = true;
    if (!start || start.pans || event.type === "pointercancel") return;
    const { left, right, top, bottom } = boxOf(event, start);
    if (right - left < 5) pick(hitAt(now, messages(), event.offsetX, event.offsetY));
    else
      show({
        from: now.timeAt(left),
        to: now.timeAt(right),
        top: now.laneAt(top),
        bottom: now.laneAt(bottom - 1) + 1,
      });
  };

  /** @type {Record<string, (event: any) => void>} */
  const listeners = {
    pointerdown: (event) => {
      if (event.button > 1) return;
      drag = {
        x: event.offsetX,
        y: event.offsetY,
        view: scene().view,
        pans: event.shiftKey || event.button === 1,
      };
      canvas.setPointerCapture(event.pointerId);
      hideTip();
    },
    pointermove: move,
    pointerup: release,
    pointercancel: release,
    pointerleave: hideTip,
    dblclick: fit,
    wheel: (event) => {
      const sideways = event.shiftKey
        ? event.deltaX || event.deltaY
        : Math.abs(event.deltaX) > Math.abs(event.deltaY)
          ? event.deltaX
          : 0;
      if (event.ctrlKey || event.metaKey)
        zoom(Math.exp(clamp(event.deltaY, -40, 40) / 100), scene().timeAt(event.offsetX));
      else if (sideways) pan(sideways / scene().scale, 0);
      else return;
      event.preventDefault();
    },
  };
  for (const [name, listener] of Object.entries(listeners)) canvas.addEventListener(name, listener);
  return band;
}
