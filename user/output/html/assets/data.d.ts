// What page_data.cpp writes. Times are microseconds from the start, and use is in millicores.

/** Whole numbers with a space between them, so many to a record. */
type Numbers = string;
type Rows = string[][];

/**
 * Its start, and then with times from there: periods (start, length, used, kind), the pool (time,
 * amount), grants (time, CPU, kind), throttles (start, length, CPU), stalls and stops (start,
 * length), and runnable threads (time, count).
 */
type Segment = [number, Numbers, Numbers, Numbers, Numbers, Numbers, Numbers, Numbers];

interface Forecast {
    goal: string;
    answers: { text: string; met: boolean; pastes: Rows }[];
    rows: Rows;
    check: string;
    notes: string[];
}

interface Group {
    name: string;
    path: string;
    verdict: string;
    trouble: boolean;
    meaning: string;
    evidence: string[];
    advice: string[];
    tiles: { label: string; text: string; value: number }[];
    facts: Rows;
    histograms: { title: string; bars: [string, number][] }[];
    spenders: Rows;
    waiters: Rows;
    worst: { text: string; start: number; end: number }[];
    forecast?: Forecast;

    firstBin: number;
    /** Mean use, the busiest period's, thousandths stalled and frozen, most runnable. */
    bins: Numbers;
    /** Time, quota or 0, period. */
    limits: Numbers;
    heatWidth: number;
    /** Column, row, stalls. */
    heat: Numbers;
    /** Thousandths stalled. */
    strip: Numbers;
    /** Start, end. */
    dropped: Numbers;
    segments: Segment[];
}

interface Comparison {
    sources: Rows;
    pairs: { title: string; rows: Rows }[];
    unpaired: Rows;
}

interface PageData {
    source: string;
    warnings: string[];
    duration: number;
    timeOfDay: number;
    binWidth: number;
    groups: Group[];
    comparison?: Comparison;
}

/** A start and an end. */
type Span = [number, number];
type Attributes = Record<string, string | number>;
