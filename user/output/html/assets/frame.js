// The boxes that hold charts. A chart is drawn again when its box changes size and for printing.
// The box itself stays, so it keeps the focus.
import { html, svg } from "./dom.js";

// This fits between the margins of A4 and of US Letter.
const PAPER_WIDTH = 680;

/** @type {WeakMap<Element, {draw: (width: number) => Node[], share: number, width: number}>} */
const frames = new WeakMap();
let isPrinting = false;

/**
 * @param {(width: number) => Node[]} draw
 * @param {Attributes} attributes
 * @param {number} share the share of the paper's width that the chart takes
 */
export function chartFrame(draw, attributes = {}, share = 1) {
    const box = html("div", { class: "chart", ...attributes });
    frames.set(box, { draw, share, width: 0 });
    return box;
}

/**
 * @param {number} width
 * @param {number} height
 * @param {Content[]} shapes
 */
export function picture(width, height, ...shapes) {
    const size = { width, height, viewBox: `0 0 ${width} ${height}` };
    return svg("svg", { ...size, "aria-hidden": "true" }, ...shapes);
}

/**
 * Draws the charts that are new or have changed size.
 * @param {Element} [changed] This one is drawn in any case.
 */
export function drawCharts(changed) {
    for (const box of document.querySelectorAll(".chart")) {
        const frame = frames.get(box);
        if (!frame) continue;
        const width = isPrinting ? PAPER_WIDTH * frame.share : Math.max(box.clientWidth, 200);
        if (width === frame.width && box !== changed) continue;
        frame.width = width;
        box.replaceChildren(...frame.draw(width));
    }
}

export function fitChartsToScreenAndPaper() {
    /** @type {HTMLDetailsElement[]} */
    const opened = [];
    addEventListener("resize", () => drawCharts());
    addEventListener("beforeprint", () => {
        isPrinting = true;
        opened.push(...[...document.querySelectorAll("details")].filter((one) => !one.open));
        for (const details of opened) details.open = true;
        drawCharts();
    });
    addEventListener("afterprint", () => {
        isPrinting = false;
        for (const details of opened.splice(0)) details.open = false;
        drawCharts();
    });
}

/** These patterns make sure that no two marks differ only in their colour. */
export function hatching() {
    const pattern = (/** @type {string} */ id, /** @type {number} */ angle) => {
        const size = { width: 6, height: 6 };
        const place = { patternUnits: "userSpaceOnUse", patternTransform: `rotate(${angle})` };
        const shapes = [svg("rect", size), svg("path", { d: "M3 0v6" })];
        return svg("pattern", { id, ...size, ...place }, ...shapes);
    };
    return svg(
        "svg",
        { class: "patterns", "aria-hidden": "true" },
        pattern("stalled", 45),
        pattern("dropped", -45),
    );
}
