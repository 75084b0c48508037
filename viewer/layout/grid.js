/** Lays a lane out on pixel columns. The work depends on the pixels shown, hardly on the number of samples. */

import { advanceTo, clamp } from '../data/lists.js';

/** @import { Lane } from './lane.js' */

/** A call narrower than this joins the next call to the same function in one box, which can bear a label. */
const LEAST_BOX_WIDTH = 6;

export class Grid {
    /** The last entry that starts at or before the position reached. */
    #reached = -1;

    /**
     * @param {Lane} lane
     * @param {{from: number, to: number, width: number}} viewport
     * @param {number} firstRow
     * @param {number} rows
     */
    constructor(lane, { from, to, width }, firstRow, rows) {
        this.lane = lane;
        this.width = width;
        this.firstRow = firstRow;
        this.rows = rows;
        /** By row * width + column; -1 where there is no frame. */
        this.node = new Int32Array(rows * width).fill(-1);
        /** 1 where a box begins. */
        this.opens = new Uint8Array(rows * width);
        /** By column, the entry shown, and the share of the column in which the lane was running. */
        this.entry = new Int32Array(width);
        this.running = new Float32Array(width);

        const callStart = new Int32Array(rows);
        const step = (to - from) / width;
        for (let column = 0, filled = this.#filledAt(from); column < width; column++) {
            const left = from + column * step;
            const leaf = this.#pick(column, left, step);
            const filledAfter = this.#filledAt(left + step);
            this.running[column] = (filledAfter - filled) / step;
            filled = filledAfter;
            if (leaf >= 0) this.#stack(column, leaf, callStart);
        }
    }

    /** @param {number} position */
    #filledAt(position) {
        const { start, end, filled, length } = this.lane;
        const entry = (this.#reached = advanceTo(start, position, this.#reached, length));
        return entry < 0 ? 0 : filled[entry] + Math.min(position, end[entry]) - start[entry];
    }

    /**
     * The stack at the column's centre, else any within it, so that a short interrupt is not lost; else the
     * frames that carry on across the gap.
     * @param {number} column
     * @param {number} left
     * @param {number} step
     */
    #pick(column, left, step) {
        const { start, end, node, shared, tree, length } = this.lane;
        let entry = (this.#reached = advanceTo(start, left + step / 2, this.#reached, length));
        const inside = entry >= 0 && end[entry] > left;
        const hasNext = entry + 1 < length;
        const nextInside = !inside && hasNext && start[entry + 1] < left + step;
        if (nextInside) entry++;
        this.entry[column] = entry;
        if (inside || nextInside) return node[entry];
        return hasNext && shared[entry + 1] ? tree.ancestorAt(node[entry], shared[entry + 1] - 1) : -1;
    }

    /**
     * @param {number} column
     * @param {number} leaf
     * @param {Int32Array} callStart by row, the column where the latest call began
     */
    #stack(column, leaf, callStart) {
        const { lane, width } = this;
        const { tree } = lane;
        const topDepth = lane.firstDepth + this.firstRow;
        const unbroken = column ? lane.sharedBetween(this.entry[column - 1], this.entry[column]) : 0;
        let node = tree.ancestorAt(leaf, topDepth + this.rows - 1);
        for (let row = tree.depth[node] - topDepth; row >= 0; row--, node = tree.parent[node]) {
            const cell = row * width + column;
            const sameNode = column > 0 && this.node[cell - 1] === node;
            this.node[cell] = node;
            if (sameNode && topDepth + row < unbroken) continue;
            this.opens[cell] = Number(!sameNode || column - callStart[row] >= LEAST_BOX_WIDTH);
            callStart[row] = column;
        }
    }

    /**
     * The column after the box that covers a cell.
     * @param {number} row counted from the grid's first
     * @param {number} column
     */
    boxEnd(row, column) {
        const base = row * this.width;
        const node = this.node[base + column];
        do column++;
        while (column < this.width && this.node[base + column] === node && !this.opens[base + column]);
        return column;
    }

    /**
     * @param {number} row counted from the lane's first
     * @param {number} x
     */
    boxAt(row, x) {
        const { lane, width } = this;
        const gridRow = row - this.firstRow;
        let column = clamp(Math.floor(x), 0, width - 1);
        const node = gridRow >= 0 && gridRow < this.rows ? this.node[gridRow * width + column] : -1;
        if (node < 0) return undefined;
        const last = this.entry[this.boxEnd(gridRow, column) - 1];
        while (!this.opens[gridRow * width + column]) column--;
        const depth = lane.firstDepth + row;
        const several = lane.sharedBetween(this.entry[column], last) <= depth;
        return { node, several, ...lane.widen(this.entry[column], last, depth) };
    }
}
