/** A call tree in flat arrays. Nothing here recurses, so that any depth will do. */

export class Tree {
    /**
     * @param {ArrayLike<number>} parent -1 for a root; a parent comes before its children
     * @param {ArrayLike<number>} frame
     */
    constructor(parent, frame) {
        const length = parent.length;
        this.length = length;
        this.parent = Int32Array.from(parent);
        this.frame = Int32Array.from(frame);
        this.depth = new Int32Array(length);
        /** An ancestor, spaced in skew binary so that any other is a logarithmic number of hops away. */
        this.jump = new Int32Array(length);
        /** The number of nodes in each subtree. */
        this.size = this.totals(new Float64Array(length).fill(1));
        /** The nodes in depth-first order, and each node's place in it. */
        this.order = new Int32Array(length);
        this.place = new Int32Array(length);

        const { depth, jump } = this;
        const nextPlace = new Int32Array(length + 1);
        for (let node = 0; node < length; node++) {
            const up = parent[node];
            this.place[node] = nextPlace[up + 1];
            this.order[this.place[node]] = node;
            nextPlace[node + 1] = this.place[node] + 1;
            nextPlace[up + 1] += this.size[node];
            if (up < 0) {
                jump[node] = node;
            } else {
                depth[node] = depth[up] + 1;
                const far = jump[up];
                jump[node] = depth[up] - depth[far] === depth[far] - depth[jump[far]] ? jump[far] : up;
            }
        }
    }

    /** @param {number} node -1 for the roots */
    children(node) {
        const found = [];
        const end = node < 0 ? this.length : this.place[node] + this.size[node];
        for (let at = node < 0 ? 0 : this.place[node] + 1; at < end; at += this.size[this.order[at]]) {
            found.push(this.order[at]);
        }
        return found;
    }

    /**
     * @param {number} node
     * @param {number} depth
     */
    ancestorAt(node, depth) {
        while (this.depth[node] > depth) {
            node = this.depth[this.jump[node]] >= depth ? this.jump[node] : this.parent[node];
        }
        return node;
    }

    /**
     * How many levels two nodes' stacks have in common.
     * @param {number} node
     * @param {number} other
     */
    sharedLevels(node, other) {
        const target = this.place[other];
        /** @param {number} holder */
        const holds = (holder) => this.place[holder] <= target && target < this.place[holder] + this.size[holder];
        while (!holds(node)) {
            if (this.parent[node] < 0) return 0;
            node = holds(this.jump[node]) ? this.parent[node] : this.jump[node];
        }
        return this.depth[node] + 1;
    }

    /**
     * Each node's own amount plus its descendants'.
     * @param {Float64Array} self
     */
    totals(self) {
        const total = self.slice();
        for (let node = this.length - 1; node >= 0; node--) {
            if (this.parent[node] >= 0) total[this.parent[node]] += total[node];
        }
        return total;
    }

    /**
     * Adds up `amount` by key.
     * @param {Float64Array} amount
     * @param {number} keys
     * @param {(node: number) => number} keyOf -1 to leave the node out
     */
    sumBy(amount, keys, keyOf) {
        const sums = new Float64Array(keys);
        for (let node = 0; node < this.length; node++) {
            const key = keyOf(node);
            if (key >= 0) sums[key] += amount[node];
        }
        return sums;
    }

    /**
     * Adds up subtree totals by key. A node beneath another with its key is not counted again.
     * @param {Float64Array} total
     * @param {number} keys
     * @param {(node: number) => number} keyOf -1 to leave the node out
     */
    sumOnceBy(total, keys, keyOf) {
        const sums = new Float64Array(keys);
        const coveredUntil = new Int32Array(keys);
        for (let at = 0; at < this.length; at++) {
            const node = this.order[at];
            const key = keyOf(node);
            if (key < 0 || at < coveredUntil[key]) continue;
            sums[key] += total[node];
            coveredUntil[key] = at + this.size[node];
        }
        return sums;
    }
}
