// The header, and the bar that stays at the top of the window.
import { button, copyButton, data, html, jumpTo } from "./dom.js";
import { addressOf } from "./address.js";

function switchTheme() {
    const root = document.documentElement;
    const dark = root.dataset.theme
        ? root.dataset.theme === "dark"
        : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = dark ? "light" : "dark";
}

export function pageHeader() {
    const file = data.file ? [" · ", html("bdi", {}, data.file)] : [];
    return html(
        "header",
        {},
        data.groups.length > 0
            ? button("Skip to the timeline", () => jumpTo("timeline"), { class: "skip" })
            : "",
        html("span", {}, html("b", {}, "throttlescope"), ...file, ` · ${data.source}`),
        button("light / dark", switchTheme, { id: "theme", class: "screen" }),
    );
}

export class Bar {
    /**
     * @param {View} view
     * @param {(group: Group) => void} choose
     */
    constructor(view, choose) {
        this.view = view;
        const options = data.groups.map(({ name, verdict }) =>
            html("option", {}, `${name} (${verdict})`),
        );
        this.select = html("select", { "aria-label": "Group" }, ...options);
        this.select.addEventListener("change", () =>
            choose(data.groups[this.select.selectedIndex]),
        );
        const places = [
            ...(data.comparison ? [["comparison", "Comparison"]] : []),
            ["verdict", "Answer"],
            ["tradeoff", "Other limits"],
            ["timeline", "Timeline"],
            ...(data.hasStacks ? [["code", "Code"]] : []),
            ...(data.groups.length > 1 ? [["groups", "All groups"]] : []),
        ];
        this.element = html(
            "nav",
            { class: "screen" },
            data.groups.length > 1 ? this.select : html("bdi", { class: "name" }, view.group.name),
            html(
                "span",
                { class: "places" },
                ...places.map(([id, label]) =>
                    button(label, () => jumpTo(id), id === "timeline" ? {} : { class: "minor" }),
                ),
            ),
            copyButton("Copy link", () => addressOf(this.view)),
        );
    }

    /** @param {View} view */
    show(view) {
        this.view = view;
        this.select.selectedIndex = data.groups.indexOf(view.group);
    }
}
