/** The visible part of an axis, and the marks on its ruler. */

import { clamp } from '../data/lists.js';

/** @typedef {{from: number, to: number}} Span */
/** @typedef {Span & {width: number}} Viewport */

/**
 * @param {Viewport} viewport
 * @param {number} position
 */
export function pixelOf({ from, to, width }, position) {
    return ((position - from) / (to - from)) * width;
}

/**
 * @param {Viewport} viewport
 * @param {number} x
 */
export function positionAt({ from, to, width }, x) {
    return from + (x / width) * (to - from);
}

/**
 * The nearest span that lies within the bounds and is not too narrow.
 * @param {Span} span
 * @param {Span} bounds
 * @param {number} least
 * @returns {Span}
 */
export function confine({ from, to }, bounds, least) {
    // Beyond 2^40 times, a double has too few digits left to tell neighbouring pixels apart.
    const length = Math.min(Math.max(to - from, least, bounds.to / 2 ** 40), bounds.to - bounds.from);
    const start = clamp((from + to - length) / 2, bounds.from, bounds.to - length);
    return { from: start, to: start + length };
}

/**
 * @param {Span} span
 * @param {Span} bounds
 * @returns {number[]} fractions of the bounds; none for the whole
 */
export function spanToZoom({ from, to }, bounds) {
    const length = bounds.to - bounds.from;
    if (to - from >= length * (1 - 1e-9)) return [];
    const digits = clamp(5 - Math.floor(Math.log10((to - from) / length)), 5, 18);
    return [from, to].map((position) => Number(((position - bounds.from) / length).toFixed(digits)));
}

/**
 * @param {number[]} zoom
 * @param {Span} bounds
 * @returns {Span}
 */
export function zoomToSpan([first = 0, last = 1], { from, to }) {
    return { from: from + first * (to - from), to: from + last * (to - from) };
}

/**
 * Round numbers, at least `spacing` pixels apart and never less than 1.
 * @param {Viewport} viewport
 * @param {number} spacing
 */
export function rulerMarks({ from, to, width }, spacing) {
    const least = Math.max(1, ((to - from) * spacing) / width);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    const first = Math.ceil(from / step);
    return { step, values: Array.from({ length: Math.floor(to / step) - first + 1 }, (_, i) => (first + i) * step) };
}

/**
 * Gives each span the first row in which it overlaps no other. Any beyond the last row share that one.
 * @param {Span[]} spans by start
 * @param {number} maxRows
 */
export function stackSpans(spans, maxRows) {
    /** @type {number[]} */
    const ends = [];
    return spans.map(({ from, to }) => {
        const free = ends.findIndex((end) => end <= from);
        const row = free >= 0 ? free : Math.min(ends.length, maxRows - 1);
        ends[row] = Math.max(to, ends[row] ?? to);
        return row;
    });
}
