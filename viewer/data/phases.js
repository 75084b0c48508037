/** Which of the recorded start-up calls make the boot timeline. */

import { indices } from './lists.js';

/** @import { Profile } from './profile.js' */

/**
 * What runs before `main`, then what `main` calls; without a `main`, what the reset handler calls.
 * @param {Profile} profile
 */
export function bootPhases({ phases, functions }) {
    const all = indices(phases.length);
    const main = all.find((phase) => functions.name[phases.fn[phase]] === 'main');
    const opened = new Set(main === undefined ? all.filter((phase) => phases.parent[phase] < 0) : []);
    for (let phase = main ?? -1; phase >= 0; phase = phases.parent[phase]) opened.add(phase);
    const parents = new Set(phases.parent);
    return all.filter((phase) => (
        (phases.parent[phase] < 0 || opened.has(phases.parent[phase])) && !(opened.has(phase) && parents.has(phase))));
}
