// The table of all groups, which can be sorted and filtered.
import { button, data, html, section, table, withSide } from "./dom.js";
import { strip } from "./charts.js";
import { badge } from "./answer.js";

const ROWS_AT_FIRST = 15;
const MINOR_GROUP_COLUMNS = [
    "usage",
    "periods throttled",
    "time frozen",
    "stalls",
    "stall p99",
    "longest stall",
    "stalls over time",
];

/**
 * Returns the order that a column has at the first click. Names go up, and the worst come first.
 * @param {string} column
 * @returns {(one: Group, other: Group) => number}
 */
function orderBy(column) {
    if (column === "group")
        return (one, other) => one.name.localeCompare(other.name, "en", { numeric: true });
    const tile = data.groups[0].tiles.findIndex(({ label }) => label === column);
    // The groups arrive with the worst verdict first.
    if (tile < 0) return (one, other) => data.groups.indexOf(one) - data.groups.indexOf(other);
    const value = (/** @type {Group} */ group) =>
        group.tiles[tile].value || (column === "limit" ? Number.MAX_VALUE : 0);
    return (one, other) => value(other) - value(one);
}

export class GroupTable {
    showsAll = false;

    /**
     * @param {View} view
     * @param {Go} go
     * @param {(group: Group) => void} choose
     */
    constructor(view, go, choose) {
        this.view = view;
        const columns = ["group", "verdict", ...data.groups[0].tiles.map((tile) => tile.label)];
        const headings = columns.map((column) =>
            button(column, () =>
                go({ sort: this.sort() === column ? `-${column}` : column }, "sort"),
            ),
        );
        const rows = data.groups.map((group) => [
            button(html("bdi", {}, group.name), () => choose(group), { title: group.path }),
            badge(group),
            ...group.tiles.map((tile) => tile.text),
            strip(group),
        ]);
        this.table = table([[...headings, "stalls over time"], ...rows], MINOR_GROUP_COLUMNS);
        this.rows = new Map(data.groups.map((one, i) => [one, this.table.tBodies[0].rows[i]]));
        this.filter = html("input", { type: "search" });
        this.filter.addEventListener("input", () => go({ filter: this.filter.value }, "filter"));
        this.message = html("span", { id: "matches", role: "status" });
        this.more = button("Show all", () => {
            this.showsAll = !this.showsAll;
            this.show(this.view);
        });
        this.more.classList.add("screen");
        this.element = section(
            "groups",
            withSide(`All ${data.groups.length} groups`),
            html(
                "p",
                { class: "buttons" },
                html("label", { class: "screen" }, "Filter by name or verdict ", this.filter),
                this.message,
            ),
            this.table,
            this.more,
        );
    }

    sort() {
        return this.view.sort || "verdict";
    }

    /** @param {View} view */
    show(view) {
        this.view = view;
        const isReversed = this.sort().startsWith("-");
        const column = this.sort().replace(/^-/, "");
        for (const heading of this.table.rows[0].cells) {
            const direction = (column === "group") === isReversed ? "descending" : "ascending";
            heading.ariaSort = heading.dataset.label === column ? direction : null;
        }
        const sorted = [...data.groups].sort(orderBy(column));
        if (isReversed) sorted.reverse();
        const typed = view.filter.trim();
        const matching = sorted.filter((group) =>
            `${group.name} ${group.verdict}`.toLowerCase().includes(typed.toLowerCase()),
        );
        const rows = matching.flatMap((group, index) => {
            const row = this.rows.get(group);
            if (!row) return [];
            row.ariaCurrent = `${group === view.group}`;
            const isLate = !this.showsAll && index >= ROWS_AT_FIRST && group !== view.group;
            row.classList.toggle("paper", isLate);
            return [row];
        });
        // Putting the same rows back would take the focus away from them.
        const [body] = this.table.tBodies;
        if (rows.length !== body.rows.length || rows.some((row, i) => row !== body.rows[i]))
            body.replaceChildren(...rows);

        if (this.filter.value !== view.filter) this.filter.value = view.filter;
        this.message.textContent = !typed
            ? ""
            : rows.length === 0
              ? `No group has "${typed}" in its name or verdict.`
              : `${rows.length} of ${data.groups.length} groups match "${typed}".`;
        this.more.hidden = rows.length <= ROWS_AT_FIRST;
        this.more.textContent = `Show ${this.showsAll ? `only ${ROWS_AT_FIRST}` : `all ${rows.length}`} groups`;
    }
}
