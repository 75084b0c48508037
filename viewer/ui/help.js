/** The overlay that lists the controls. */

import { div, element } from './dom.js';

/** @typedef {[heading: string, entries: [keys: string, effect: string][]]} HelpSection */

/** @type {HelpSection} */
export const CHART_HELP = [
    'Charts',
    [
        ['Wheel, Pinch, +, -, W, S', 'Zoom'],
        ['Drag, ←, →, A, D', 'Pan'],
        ['Shift wheel, ↑, ↓', 'Scroll'],
        ['Click', 'Zoom to a box and select it'],
        ['Ctrl click', 'Select without zooming'],
        ['0', 'Reset the zoom'],
        ['Shift arrows, Enter', 'Move from box to box; click'],
    ],
];

/** @type {HelpSection} */
export const PAGE_HELP = [
    'Page',
    [
        ['1, 2, …', 'Switch view'],
        ['/', 'Search; /text/ is a pattern'],
        ['N, Shift N', 'Next or previous match or call'],
        ['M', 'Instructions, cycles or time'],
        ['T', 'Light or dark'],
        ['Esc', 'Clear, one thing at a time'],
    ],
];

/**
 * @param {HelpSection[]} sections
 * @param {string[]} remarks
 */
export function helpDialog(sections, remarks) {
    const dialog = element(
        'dialog',
        { class: 'help', 'aria-label': 'Help' },
        div(
            'sheet',
            div(
                'title-row',
                element('h2', {}, 'Controls'),
                element('button', { class: 'icon', 'aria-label': 'Close', click: () => dialog.close() }, '×'),
            ),
            div(
                'sections',
                sections.map(([heading, entries]) =>
                    element(
                        'section',
                        {},
                        element('h3', {}, heading),
                        element(
                            'dl',
                            {},
                            entries.flatMap(([keys, effect]) => [
                                element(
                                    'dt',
                                    {},
                                    keys.split(', ').map((key) => element('kbd', {}, key)),
                                ),
                                element('dd', {}, effect),
                            ]),
                        ),
                    ),
                ),
            ),
            remarks.map((remark) => element('p', { class: 'muted' }, remark)),
        ),
    );
    dialog.addEventListener('click', ({ target }) => target === dialog && dialog.close());
    return dialog;
}
