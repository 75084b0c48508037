/** Sorts code into the few groups that have a colour each, in the charts and the load graph alike. */

import { indices } from './lists.js';
import { Metric, baseName } from './profile.js';

/** @import { Profile } from './profile.js' */

export const GROUPINGS = ['library', 'file', 'function', 'thread'];

/** The busiest groups get a colour. The rest share the number that follows theirs. */
export const OTHER_GROUP = 7;

/**
 * @typedef {object} Groups
 * @property {string[]} names by group
 * @property {Uint8Array} ofNode by recorded node
 * @property {Uint8Array} ofFunction
 */

/**
 * @param {Profile} profile
 * @param {string} grouping
 * @returns {Groups}
 */
export function buildGroups({ nodes, functions, tracks, files }, grouping) {
    const functionKeys = functions.name.map((name, fn) => {
        if (grouping === 'library') return functions.library[fn];
        if (grouping === 'file') return functions.file[fn] < 0 ? '' : baseName(files.path[functions.file[fn]]);
        return grouping === 'function' ? name : '';
    });
    const nodeKeys = indices(nodes.length).map((node) =>
        grouping === 'thread' ? tracks.name[nodes.track[node]] : (functionKeys[nodes.fn[node]] ?? ''),
    );

    /** @type {Map<string, number>} */
    const costs = new Map();
    nodeKeys.forEach((key, node) => costs.set(key, (costs.get(key) ?? 0) + nodes.self[Metric.INSTRUCTIONS][node]));
    const names = [...costs]
        .filter(([key]) => key)
        .sort((a, b) => b[1] - a[1])
        .map(([key]) => key);
    const unnamed = names.length > OTHER_GROUP || Boolean(costs.get(''));
    names.length = Math.min(names.length, OTHER_GROUP);
    const numbers = new Map(names.map((name, group) => [name, group]));
    if (unnamed) names[OTHER_GROUP] = 'other';

    /** @param {string} key */
    const groupOf = (key) => numbers.get(key) ?? OTHER_GROUP;
    return { names, ofNode: Uint8Array.from(nodeKeys, groupOf), ofFunction: Uint8Array.from(functionKeys, groupOf) };
}

/**
 * The coarsest grouping that tells this firmware's code apart.
 * @param {Profile} profile
 */
export function naturalGrouping({ functions }) {
    if (new Set(functions.library).size >= 4) return 'library';
    return new Set(functions.file).size >= 4 ? 'file' : 'function';
}
