/** Canvases that stay sharp, and follow their width and the colour scheme. */

/** Those of the current view. @type {Map<HTMLCanvasElement, () => void>} */
const painters = new Map();

/** A colour of style.css. @param {string} name */
export function colourOf(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** The same, which must be written #rrggbb, as numbers. @param {string} name */
export function channelsOf(name) {
  const rgb = parseInt(colourOf(name).slice(1), 16);
  return [rgb >> 16, (rgb >> 8) & 255, rgb & 255];
}

/**
 * Gives a function that paints the canvas again. It paints in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {(pen: CanvasRenderingContext2D, width: number, height: number) => void} paint
 */
export function painter(canvas, paint) {
  const repaint = () => {
    const { clientWidth: width, clientHeight: height } = canvas;
    const pen = canvas.getContext("2d");
    if (!pen || !width) return;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    pen.scale(canvas.width / width, canvas.height / height);
    pen.font = `11px ${getComputedStyle(canvas).fontFamily}`;
    pen.textBaseline = "middle";
    paint(pen, width, height);
  };
  painters.set(canvas, repaint);
  return repaint;
}

export function paintAll() {
  for (const [canvas, repaint] of painters) {
    if (canvas.isConnected) repaint();
    else painters.delete(canvas);
  }
}

/** The least of 1, 2, 5, 10, 20... that is no smaller. @param {number} least */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}
