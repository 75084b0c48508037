/** Where samples and moments lie along the timeline, whichever metric it is measured in. */

import { clamp, lastAtMost } from './lists.js';
import { Metric } from './profile.js';

/** @import { Profile } from './profile.js' */

/**
 * @typedef {object} Schedule
 * @property {Float64Array} start each sample's time
 * @property {{core: number, first: number, end: number}[]} cores each one's stretch of the samples
 * @property {number} from
 * @property {number} to
 */

/**
 * @param {Profile} profile
 * @returns {Schedule}
 */
export function scheduleSamples({ samples, gaps, nodes, tracks, run }) {
    const start = new Float64Array(samples.length);
    /** @type {Schedule['cores']} */
    const cores = [];
    const from = run.start[0];
    let to = from + run.total[Metric.TIME][0];
    for (let sample = 0, gap = 0, ticks = 0; sample < samples.length; sample++) {
        if (gaps.sample[gap] === sample) ticks = gaps.start[gap++];
        start[sample] = ticks;
        ticks += samples.weight[Metric.TIME][sample];
        to = Math.max(to, ticks);
        const core = tracks.core[nodes.track[samples.node[sample]]];
        if (cores.at(-1)?.core !== core) cores.push({ core, first: sample, end: sample });
        cores[cores.length - 1].end++;
    }
    return { start, cores, from, to };
}

/** Counted in instructions or cycles, the axis adds up all cores, so that their lanes stay in step. */
export class Axis {
    /**
     * @param {Profile} profile
     * @param {Schedule} schedule
     * @param {number} metric
     */
    constructor({ samples }, schedule, metric) {
        this.metric = metric;
        this.schedule = schedule;
        this.weight = samples.weight[metric];
        this.ticks = samples.weight[Metric.TIME];
        /** What the sample's own core had spent before it. */
        this.before = new Float64Array(samples.length);
        let total = 0;
        for (const { first, end } of schedule.cores) {
            let sum = 0;
            for (let sample = first; sample < end; sum += this.weight[sample++]) this.before[sample] = sum;
            total += sum;
        }
        this.from = metric === Metric.TIME ? schedule.from : 0;
        this.to = metric === Metric.TIME ? schedule.to : total;

        const starts = metric === Metric.TIME ? schedule.start : this.before;
        const merged = (this.addsCores = metric !== Metric.TIME && schedule.cores.length > 1);
        this.start = merged ? schedule.start.map((ticks) => this.positionOf(ticks)) : starts;
        this.end = this.start.map((start, sample) =>
            merged ? this.positionOf(schedule.start[sample] + this.ticks[sample]) : start + this.weight[sample],
        );
    }

    /** @param {number} ticks */
    positionOf(ticks) {
        if (this.metric === Metric.TIME) return ticks;
        const { start, cores } = this.schedule;
        let position = 0;
        for (const { first, end } of cores) {
            const sample = lastAtMost(start, ticks, first, end);
            if (sample < first) continue;
            const part = this.ticks[sample] ? clamp((ticks - start[sample]) / this.ticks[sample], 0, 1) : 1;
            position += this.before[sample] + part * this.weight[sample];
        }
        return position;
    }

    /**
     * The earliest moment at a position, except that the axis's end is the run's.
     * @param {number} position
     */
    ticksAt(position) {
        let { from: low, to: high } = this.schedule;
        if (this.metric === Metric.TIME) return clamp(position, low, high);
        if (position >= this.to) return high;
        if (position <= this.from) return low;
        for (let step = 0; step < 64 && high - low > 0.25; step++) {
            const middle = (low + high) / 2;
            if (this.positionOf(middle) < position) low = middle;
            else high = middle;
        }
        return Math.round(high);
    }
}
