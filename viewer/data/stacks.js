/** The recorded call tree, with leaves added for waiting and sleep and, if asked, for inlined functions. */

import { groupBy, indices } from './lists.js';
import { METRICS, Metric } from './profile.js';
import { Tree } from './tree.js';

/** @import { Frames, Profile } from './profile.js' */

/** Beyond this many nodes, the remaining functions are shown without their inlined frames. */
export const MAX_INLINED_NODES = 1_000_000;

/**
 * One function's inlined calls, merged by name. The first part is the function's own code.
 * @typedef {{parent: number, frame: number, cost: number[]}} InlinedPart
 */

/**
 * The recorded nodes keep their numbers.
 * @typedef {object} Stacks
 * @property {Tree} tree
 * @property {number[]} origin the recorded node that each one belongs to
 * @property {(number[] | undefined)[]} share by metric, the part of its origin's self cost; undefined for all
 * @property {Int32Array} waitLeaf by recorded node; 0 for none
 * @property {Int32Array} sleepLeaf
 * @property {boolean} inlined
 * @property {boolean} capped
 */

/**
 * @param {Profile} profile
 * @param {Frames} frames
 * @param {number[]} rows one function's instructions
 * @returns {InlinedPart[]} with costs as shares of the function's
 */
function inlinedParts({ instructions, inlines }, frames, rows) {
    const parts = [{ parent: -1, frame: -1, cost: [0, 0, 0] }];
    const partOfInline = new Map([[-1, 0]]);
    const partOfPath = new Map();
    for (const row of rows) {
        const unseen = [];
        let at = instructions.inlined[row];
        for (; !partOfInline.has(at); at = inlines.parent[at]) unseen.push(at);
        let part = partOfInline.get(at) ?? 0;
        for (const inline of unseen.reverse()) {
            const frame = frames.ofInline[inline];
            const path = `${part} ${frame}`;
            part = partOfPath.get(path) ?? parts.push({ parent: part, frame, cost: [0, 0, 0] }) - 1;
            partOfPath.set(path, part);
            partOfInline.set(inline, part);
        }
        for (const metric of METRICS.keys()) parts[part].cost[metric] += instructions.cost[metric][row];
    }
    for (const metric of METRICS.keys()) {
        const whole = parts.reduce((sum, part) => sum + part.cost[metric], 0);
        for (const part of parts) part.cost[metric] = whole ? part.cost[metric] / whole : Number(part.parent < 0);
    }
    return parts;
}

/**
 * Instruction counts are kept by function, not by stack, so a function's inlined parts are taken to have the
 * same proportions on every stack. Summed over the whole run they are exact.
 * @param {Profile} profile
 * @param {Frames} frames
 * @param {boolean} inlined
 * @returns {Stacks}
 */
export function buildStacks(profile, frames, inlined) {
    const { nodes, instructions } = profile;
    const parent = Array.from(nodes.parent);
    const frame = Array.from(nodes.fn, (fn, node) => (fn < 0 ? frames.firstTrack + nodes.track[node] : fn));
    const origin = indices(nodes.length);
    /** @type {Stacks['share']} */
    const share = origin.map(() => undefined);
    /** @type {(under: number, added: number, part: number[]) => number} */
    const add = (under, added, part) => {
        parent.push(under);
        frame.push(added);
        origin.push(origin[under]);
        return share.push(part) - 1;
    };

    const nothing = [0, 0, 0];
    const waitLeaf = new Int32Array(nodes.length);
    const sleepLeaf = new Int32Array(nodes.length);
    for (let node = 0; node < nodes.length; node++) {
        if (nodes.wait[node]) waitLeaf[node] = add(node, frames.waiting, nothing);
        if (nodes.sleep[node]) sleepLeaf[node] = add(node, frames.sleep, nothing);
    }

    let capped = false;
    const ran = inlined
        ? indices(instructions.length).filter((row) => instructions.cost[Metric.INSTRUCTIONS][row])
        : [];
    const nodesOf = groupBy(inlined ? indices(nodes.length) : [], (node) => nodes.fn[node]);
    for (const [fn, rows] of groupBy(ran, (row) => instructions.fn[row])) {
        const [own, ...parts] = inlinedParts(profile, frames, rows);
        const holders = fn < 0 ? [] : (nodesOf.get(fn) ?? []);
        if (parent.length - nodes.length + parts.length * holders.length > MAX_INLINED_NODES) {
            capped = true;
            continue;
        }
        for (const node of holders) {
            const beforeFirst = parent.length - 1;
            share[node] = own.cost;
            for (const part of parts) add(part.parent ? beforeFirst + part.parent : node, part.frame, part.cost);
        }
    }
    return { tree: new Tree(parent, frame), origin, share, waitLeaf, sleepLeaf, inlined, capped };
}
