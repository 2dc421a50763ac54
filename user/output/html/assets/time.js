// Writes and reads times. A time of day is in the time zone in which the page was made.
import { data } from "./dom.js";

export const SECOND = 1e6;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** This is what a clock in the page's time zone showed when the trace started. */
export const clockAtStart = data.start + data.zoneOffset;

/** @param {number} value */
function threeDigits(value) {
    return Number(value.toPrecision(3));
}

/** @param {number} microseconds */
export function formatDuration(microseconds) {
    if (microseconds === 0) return "0 ms";
    if (microseconds < 999.5) return `${threeDigits(microseconds)} µs`;
    if (microseconds < 999.5e3) return `${threeDigits(microseconds / 1000)} ms`;
    if (microseconds < 10 * MINUTE) return `${threeDigits(microseconds / SECOND)} s`;
    if (microseconds < 3 * HOUR) return `${threeDigits(microseconds / MINUTE)} min`;
    return `${threeDigits(microseconds / HOUR)} h`;
}

/** @param {number} share */
export function formatShare(share) {
    return share > 0 && share < 0.001 ? "<0.1%" : `${Math.round(1000 * share) / 10}%`;
}

/** @param {number} time */
function isoText(time) {
    const clock = Math.round(clockAtStart + time);
    const toMilliseconds = new Date(Math.floor(clock / 1000)).toISOString().slice(0, 23);
    return toMilliseconds + `${clock % 1000}`.padStart(3, "0");
}

/** @param {number} time */
export function formatDate(time) {
    return isoText(time).slice(0, 10);
}

/**
 * @param {number} time
 * @param {number} step the smallest difference that must be visible
 */
export function formatTime(time, step = 1000) {
    const decimals = Math.min(6, Math.ceil(6 - Math.log10(step) - 1e-9));
    return isoText(time).slice(11, decimals > 0 ? 20 + decimals : 19);
}

/**
 * Adds the date, if the time of day could belong to two days of the trace.
 * @param {number} time
 * @param {number} step
 */
export function formatMoment(time, step = 1000) {
    return (data.duration > DAY ? `${formatDate(time)} ` : "") + formatTime(time, step);
}

/**
 * Returns how far the zone is ahead of UTC, or NaN if it is unknown.
 * @param {string} zone
 */
function offsetOf(zone) {
    const name = data.zone.toLowerCase();
    if (["", name, name.split(" ")[0]].includes(zone)) return data.zoneOffset;
    const parts = /^(?:z|utc|gmt)?(?:([+-])(\d\d?):?(\d\d)?)?(?: utc)?$/.exec(zone);
    if (!parts) return NaN;
    const [, sign, hours = 0, minutes = 0] = parts;
    return (sign === "-" ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE);
}

/**
 * Rewrites the dates of nginx and Apache (25/dec/2026:) and of syslog (dec 25) as 2026-12-25.
 * @param {string} text
 */
function withNumericDate(text) {
    const months = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
    const name = `(?<month>${months.join("|")})`;
    const found =
        new RegExp(`^(?<day>\\d\\d?)[/ ]${name}[/ ](?<year>\\d{4})[: ]`).exec(text) ??
        new RegExp(`^${name} (?<day>\\d\\d?),? (?:(?<year>\\d{4}),? )?`).exec(text);
    if (!found?.groups) return text;
    const { day, month, year = formatDate(0).slice(0, 4) } = found.groups;
    const number = `${months.indexOf(month) + 1}`.padStart(2, "0");
    return `${year}-${number}-${day.padStart(2, "0")} ${text.slice(found[0].length)}`;
}

/**
 * @param {string} text
 * @returns {Span | undefined}
 */
function parseTimeOfDay(text) {
    const date = /(?:(\d{4})[-/](\d\d)[-/](\d\d)(?:t|,? ))?/;
    const clock = /(\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,](\d+))?)?/;
    const parts = new RegExp(
        `^${date.source}${clock.source} ?(?:([ap])\\.?m\\.?)? ?([a-z+-].*|)$`,
    ).exec(text);
    if (!parts) return undefined;
    const [, year, month, day, hours, minutes, seconds, fraction = "", half, zone] = parts;
    if (Number(hours) > (half ? 12 : 23)) return undefined;
    const offset = offsetOf(zone);
    if (Number.isNaN(offset))
        throw new Error(
            `The time zone "${zone}" is unknown. Leave it out to use ${data.zone}, or write it ` +
                "as an offset such as +02:00.",
        );
    const hour = half ? (Number(hours) % 12) + (half === "p" ? 12 : 0) : Number(hours);
    const inDay =
        hour * HOUR + Number(minutes) * MINUTE + Number(`${seconds ?? 0}.${fraction}`) * SECOND;
    const length = seconds === undefined ? MINUTE : SECOND / 10 ** fraction.length;
    // Without a date, it is the first such time that is not over when the trace starts.
    const midnight = year
        ? 1000 * Date.UTC(Number(year), Number(month) - 1, Number(day))
        : DAY * (Math.floor((data.start + offset - inDay - length) / DAY) + 1);
    const start = midnight - data.start + inDay - offset;
    return [start, start + length];
}

/**
 * Reads seconds, milliseconds, microseconds or nanoseconds since 1970.
 * @param {string} text
 * @returns {Span | undefined}
 */
function parseUnixTime(text) {
    const parts = /^@?(\d{10})(?:((?:\d{3}){0,3})|[.,](\d+))$/.exec(text);
    if (!parts) return undefined;
    const fraction = parts[2] ?? parts[3];
    const start = Number(parts[1]) * SECOND - data.start + Number(`0.${fraction}`) * SECOND;
    return [start, start + SECOND / 10 ** fraction.length];
}

/**
 * Reads a time after the start, such as 90s or +2m, or before the end, such as -5s.
 * @param {string} text
 * @returns {Span | undefined}
 */
function parseOffset(text) {
    /** @type {Record<string, number>} */
    const units = { ms: 1000, s: SECOND, m: MINUTE, min: MINUTE, h: HOUR };
    const parts = /^([+-]?)(\d+(?:\.\d+)?) ?(ms|s|m|min|h)$/.exec(text);
    if (!parts) return undefined;
    const length = Number(parts[2]) * units[parts[3]];
    const start = parts[1] === "-" ? data.duration - length : length;
    return [start, start + 1];
}

/**
 * Returns the part of the trace that a typed time stands for. "16:04" is a whole minute.
 * @param {string} typed
 * @returns {Span}
 * @throws {Error} with a message for the reader
 */
export function parseTime(typed) {
    const text = typed
        .replace(/[\s[\]"']+/g, " ")
        .trim()
        .toLowerCase();
    const span = parseTimeOfDay(withNumericDate(text)) ?? parseUnixTime(text) ?? parseOffset(text);
    if (!span)
        throw new Error(
            `"${typed.trim()}" is not a time. Type a time of day such as ` +
                `${formatTime(data.duration / 2, SECOND)}, a timestamp from a log, a Unix time, or a time after the start such as 2s.`,
        );
    if (span[1] <= 0 || span[0] > data.duration)
        throw new Error(
            `${typed.trim()} is not in this trace, which runs from ${formatDate(0)} ` +
                `${formatTime(0)} to ${formatMoment(data.duration)} ${data.zone}.`,
        );
    return [Math.max(span[0], 0), Math.min(span[1], data.duration)];
}
