/** Small tools for arrays and cached results. */

/** @param {number} length */
export function indices(length) {
    return Array.from({ length }, (_, index) => index);
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
    return Math.max(low, Math.min(high, value));
}

/**
 * The last index in [first, end) whose value is at most `value`; first - 1 if there is none.
 * @param {ArrayLike<number>} ascending
 * @param {number} value
 */
export function lastAtMost(ascending, value, first = 0, end = ascending.length) {
    while (first < end) {
        const middle = (first + end) >>> 1;
        if (ascending[middle] <= value) first = middle + 1;
        else end = middle;
    }
    return first - 1;
}

/**
 * The same as lastAtMost, and quicker when the answer is `known` or a little beyond.
 * @param {ArrayLike<number>} ascending
 * @param {number} value
 * @param {number} known the answer for a smaller value
 * @param {number} end
 */
export function advanceTo(ascending, value, known, end) {
    let stride = 1;
    for (; known + stride < end && ascending[known + stride] <= value; stride *= 4) known += stride;
    return lastAtMost(ascending, value, known + 1, Math.min(end, known + stride));
}

/**
 * @template T, K
 * @param {Iterable<T>} items
 * @param {(item: T) => K} keyOf
 * @returns {Map<K, T[]>}
 */
export function groupBy(items, keyOf) {
    const groups = new Map();
    for (const item of items) {
        const key = keyOf(item);
        if (!groups.get(key)?.push(item)) groups.set(key, [item]);
    }
    return groups;
}

/**
 * Calls `compute` only when the arguments differ from the last call's. Any beyond its own only mark a change.
 * @template {unknown[]} A, R
 * @param {(...args: A) => R} compute
 * @returns {(...args: [...A, ...unknown[]]) => R}
 */
export function memo(compute) {
    /** @type {{args: unknown[], result: R} | undefined} */
    let last;
    return (...args) => {
        if (!last?.args.every((arg, i) => Object.is(arg, args[i]))) {
            last = { args, result: Reflect.apply(compute, undefined, args) };
        }
        return last.result;
    };
}
