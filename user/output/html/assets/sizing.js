// Sorts and filters the tables on the page of `rightsize`. Each container has a body of its own.

/**
 * A cell with no number comes last in both directions.
 * @param {HTMLTableElement} table
 * @param {number} column
 * @param {number} direction It is 1 for ascending, and -1 for descending.
 */
function sortTable(table, column, direction) {
    const rows = [...table.tBodies].map((body) => {
        const cell = body.rows[0].cells[column];
        return { body, text: cell.textContent ?? "", number: Number(cell.dataset.number) };
    });
    rows.sort(
        (one, other) =>
            Number(isNaN(one.number)) - Number(isNaN(other.number)) ||
            direction * (one.number - other.number || one.text.localeCompare(other.text)),
    );
    for (const { body } of rows) table.append(body);
}

/** @param {HTMLTableElement} table */
function makeSortable(table) {
    const headings = [...table.rows[0].cells];
    headings.forEach((heading, column) => {
        heading.addEventListener("click", () => {
            const before = heading.getAttribute("aria-sort");
            const ascends = before === null ? column === 0 : before === "descending";
            for (const other of headings) other.removeAttribute("aria-sort");
            heading.setAttribute("aria-sort", ascends ? "ascending" : "descending");
            sortTable(table, column, ascends ? 1 : -1);
        });
    });
}

/** @param {string} typed */
function showOnly(typed) {
    for (const body of document.querySelectorAll("tbody")) {
        const name = body.rows[0].cells[0].textContent ?? "";
        body.hidden = !name.toLowerCase().includes(typed.trim().toLowerCase());
    }
    const isEmpty = typed.trim() !== "" && !document.querySelector("tbody:not([hidden])");
    const message = isEmpty ? `No container has "${typed.trim()}" in its name.` : "";
    document.querySelector("#matches")?.replaceChildren(message);
}

document.querySelectorAll("table").forEach(makeSortable);
const search = document.querySelector("input");
search?.addEventListener("input", () => showOnly(search.value));
document.querySelector("#tools")?.removeAttribute("hidden");
