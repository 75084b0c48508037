/** Reads the tables that prof/export/html_table.h describes. */

const LAST_DIGIT = 63;
const MORE_DIGITS = 95;
const NO_REPEATS = 34;
const ESCAPED_DIGIT = '\\'.charCodeAt(0);

/**
 * @param {string} text
 * @param {number} length
 * @returns {Float64Array}
 */
function decodeNumbers(text, length) {
    const values = new Float64Array(length);
    const signed = text[0] !== 'u';
    const running = text[0] === 'd';
    let previous = 0;
    let value = 0;
    for (let row = 0, at = 1; row < length; ) {
        let code = text.charCodeAt(at++);
        let times = code - NO_REPEATS;
        if (times < 0 || code >= LAST_DIGIT) {
            let scale = 1;
            for (value = 0; code >= MORE_DIGITS; code = text.charCodeAt(at++), scale *= 32) {
                value += (code - MORE_DIGITS) * scale;
            }
            value += ((code < LAST_DIGIT ? ESCAPED_DIGIT : code) - LAST_DIGIT) * scale;
            if (signed) value = value % 2 ? -(value + 1) / 2 : value / 2;
            times = 1;
        }
        do values[row++] = previous = running ? previous + value : value;
        while (--times > 0);
    }
    return values;
}

/**
 * @param {string | string[]} column
 * @param {number} length
 */
export function decodeColumn(column, length) {
    if (typeof column === 'string') return decodeNumbers(column, length);
    const indices = decodeNumbers(column[0], length);
    const texts = new Array(length);
    for (let row = 0; row < length; row++) texts[row] = column[1 + indices[row]];
    return texts;
}

/**
 * A column named `a.0.b` becomes `table.a[0].b`.
 * @param {Record<string, any>} encoded
 */
function decodeTable(encoded) {
    /** @type {Record<string, any>} */
    const table = { length: encoded.length };
    for (const [name, column] of Object.entries(encoded)) {
        if (name === 'length') continue;
        const path = name.split('.');
        let holder = table;
        for (let i = 0; i + 1 < path.length; i++) holder = holder[path[i]] ??= path[i + 1] === '0' ? [] : {};
        holder[path[path.length - 1]] = decodeColumn(column, encoded.length);
    }
    return table;
}

/**
 * @param {string} json
 * @returns {any}
 */
export function decodePage(json) {
    const entries = Object.entries(JSON.parse(json));
    return Object.fromEntries(
        entries.map(([name, part]) => [name, typeof part === 'object' ? decodeTable(part) : part]),
    );
}
