"""Measures whether everything on an open HTML report can be read."""

from browser import Browser

# Lists the cells that are cut, the words that are broken over lines, and the texts whose contrast
# is below the 4.5:1 of WCAG 2, level AA. The text on a canvas is measured as it is painted,
# except on the timeline, where chance decides what lies under it.
FAULTS = r"""(() => {
    const faults = new Set();
    const luminance = (rgb) => [0.2126, 0.7152, 0.0722].reduce((sum, weight, i) => {
        const part = rgb[i] / 255;
        return sum + weight * (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
    }, 0);
    const judge = (text, ...colours) => {
        const [dark, light] = colours.map(luminance).sort((a, b) => a - b);
        const contrast = (light + 0.05) / (dark + 0.05);
        if (contrast < 4.5) faults.add(`contrast ${contrast.toFixed(1)}: ${text}`);
    };
    const parse = (colour) => [...colour.match(/[\d.]+/g).map(Number), 1].slice(0, 4);
    const over = (top, below) => {
        const alpha = top[3] + below[3] * (1 - top[3]);
        const mix = (i) => (top[i] * top[3] + below[i] * below[3] * (1 - top[3])) / (alpha || 1);
        return [mix(0), mix(1), mix(2), alpha];
    };
    const onScreen = (colour, element) => {
        for (; element; element = element.parentElement) {
            const style = getComputedStyle(element);
            colour = over(colour, parse(style.backgroundColor));
            colour[3] *= style.opacity;
        }
        return colour;
    };
    const CLEAR = [0, 0, 0, 0];

    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    const range = document.createRange();
    while (walker.nextNode()) {
        const { data, parentElement: parent } = walker.currentNode;
        if (!data.trim() || !parent.checkVisibility({ visibilityProperty: true })) continue;
        const colour = parse(getComputedStyle(parent).color);
        judge(data, onScreen(colour, parent), onScreen(CLEAR, parent));
        for (const word of parent.matches(".frame, .line") ? [] : data.matchAll(/\w{2,}/g)) {
            range.setStart(walker.currentNode, word.index);
            range.setEnd(walker.currentNode, word.index + word[0].length);
            const boxes = [...range.getClientRects()].filter((box) => box.width);
            if (boxes.some((box) => box.top >= boxes[0].bottom - 4)) faults.add(`broken: ${word}`);
        }
    }
    for (const box of document.querySelectorAll("input")) {
        const colour = parse(getComputedStyle(box, "::placeholder").color);
        judge(box.placeholder, onScreen(colour, box), onScreen(CLEAR, box));
    }

    for (const cell of document.querySelectorAll("th, td")) {
        const room = cell.closest(".table").getBoundingClientRect();
        const beyond = cell.getBoundingClientRect().right > room.right + 1;
        if (beyond || cell.scrollWidth > cell.clientWidth + 1)
            faults.add(`cut: ${cell.textContent}`);
    }
    const { scrollWidth, clientWidth } = document.documentElement;
    if (scrollWidth > clientWidth) faults.add("the page scrolls sideways");

    const context = CanvasRenderingContext2D.prototype;
    const { fillText } = context;
    const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    context.fillText = function (text, x, y, ...rest) {
        const size = this.measureText(text);
        const [left, right] = [size.actualBoundingBoxLeft, size.actualBoundingBoxRight];
        if (x - left < -1 || x + right > this.canvas.width + 1) faults.add(`cut: ${text}`);
        pixel.clearRect(0, 0, 1, 1);
        pixel.drawImage(this.canvas, x + (right - left) / 2, y, 1, 1, 0, 0, 1, 1);
        const [red, green, blue, alpha] = pixel.getImageData(0, 0, 1, 1).data;
        const ink = this.fillStyle.match(/\w\w/g).map((digits) => parseInt(digits, 16));
        judge(text, ink, onScreen([red, green, blue, alpha / 255], this.canvas));
        fillText.call(this, text, x, y, ...rest);
    };
    for (const canvas of document.querySelectorAll("canvas:not(#timeline)"))
        canvas.dispatchEvent(new Event("repaint"));
    context.fillText = fillText;
    return [...faults];
})()"""

SCREENS = [(800, False), (1400, True)]


def check_readable(browser: Browser) -> None:
    assert browser.run(FAULTS) == [], browser.run("[location.hash, innerWidth]")


def check_every_view(browser: Browser, choice: str = "") -> None:
    """In a narrow light window, and in a wide dark one."""
    for width, dark in SCREENS:
        browser.screen(width, 300, dark)
        for view in browser.get("#tabs [id]", "e.id.slice(4)"):
            browser.go(f"view={view}&{choice}")
            check_readable(browser)
