// What follows the pointer: the tooltip, and the band that is dragged across a chart.
import { html } from "./dom.js";

export const tip = html("div", { id: "tip", role: "tooltip", hidden: "" });

/**
 * Shows the tooltip below a point of the window, or above it if there is no room.
 * @param {Content} content
 * @param {number} x
 * @param {number} y
 */
export function showTip(content, x, y) {
    tip.replaceChildren(content);
    tip.hidden = false;
    const { clientWidth, clientHeight } = document.documentElement;
    const fitsBelow = y + tip.offsetHeight + 20 < clientHeight;
    tip.style.left = `${Math.max(4, Math.min(x + 12, clientWidth - tip.offsetWidth - 4))}px`;
    tip.style.top = `${fitsBelow ? y + 16 : Math.max(4, y - tip.offsetHeight - 16)}px`;
}

export function hideTip() {
    tip.hidden = true;
}

/**
 * @param {Element} box
 * @param {MouseEvent} event
 */
export function xIn(box, event) {
    return event.clientX - box.getBoundingClientRect().left;
}

/**
 * @param {HTMLElement} box
 * @param {(x: number, event: PointerEvent) => Content | undefined} describe
 */
export function onHover(box, describe) {
    box.addEventListener("pointermove", (event) => {
        const content = event.buttons === 0 ? describe(xIn(box, event), event) : undefined;
        if (content) showTip(content, event.clientX, event.clientY);
        else hideTip();
    });
    box.addEventListener("pointerleave", hideTip);
}

/**
 * Calls `pick` with the left and right ends of a drag across a chart. For a click they are equal.
 * @param {HTMLElement} box
 * @param {(left: number, right: number) => void} pick
 */
export function onPick(box, pick) {
    /** @type {number | undefined} */
    let from;
    const band = html("div", { class: "picked" });
    const cancel = () => {
        from = undefined;
        band.remove();
    };
    box.addEventListener("pointerdown", (event) => {
        if (event.button !== 0) return;
        from = xIn(box, event);
        box.setPointerCapture(event.pointerId);
    });
    box.addEventListener("pointermove", (event) => {
        if (from === undefined) return;
        band.style.left = `${Math.min(from, xIn(box, event))}px`;
        band.style.width = `${Math.abs(from - xIn(box, event))}px`;
        box.append(band);
    });
    box.addEventListener("pointercancel", cancel);
    box.addEventListener("pointerup", (event) => {
        if (from === undefined) return;
        const [left, right] = [from, xIn(box, event)].sort((a, b) => a - b);
        cancel();
        hideTip();
        pick(left, right - left < 4 ? left : right);
    });
}
