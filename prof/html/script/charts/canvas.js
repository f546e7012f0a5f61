/** Canvases that stay sharp, and that follow their width and the colour theme. */
import { el } from "../widgets/dom.js";

/** Returns one of the colours of style.css. @param {string} name */
export function colourOf(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** Returns such a colour's red, green and blue, from 0 to 255. @param {string} name */
export function channelsOf(name) {
  const rgb = parseInt(colourOf(name).slice(1), 16);
  return [rgb >> 16, (rgb >> 8) & 255, rgb & 255];
}

/** Returns black or white, whichever has more contrast with a colour. @param {number[]} channels */
export function textColourOn(channels) {
  const [red, green, blue] = channels.map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 ? "#000000" : "#ffffff";
}

/** Makes a canvas. repaint() calls `paint`, which measures in CSS pixels.
 * @param {Attributes} attributes
 * @param {(ctx: Context, width: number, height: number) => void} paint */
export function chartCanvas(attributes, paint) {
  const canvas = el("canvas", attributes);
  canvas.addEventListener("repaint", () => {
    const { clientWidth: width, clientHeight: height } = canvas;
    const ctx = canvas.getContext("2d");
    if (!ctx || !width) return;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    ctx.scale(canvas.width / width, canvas.height / height);
    ctx.font = `11px ${getComputedStyle(canvas).fontFamily}`;
    ctx.textBaseline = "middle";
    paint(ctx, width, height);
  });
  return canvas;
}

/** Paints every canvas on the page again. */
export function repaint() {
  for (const canvas of document.querySelectorAll("canvas"))
    canvas.dispatchEvent(new Event("repaint"));
}

/** Rounds the distance between an axis's ticks up to 1, 2, 5, 10, 20... @param {number} least */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}
