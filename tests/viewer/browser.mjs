/** Runs the tests that need Chromium, in one launch of it. */

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { chartTests } from './charts.mjs';
import { firmwareTests } from './firmware.mjs';
import { pageTests } from './pages.mjs';
import { Reader } from './reader.mjs';
import { ROOT, launchChromium, run, scratch } from './support.mjs';
import { tableTests } from './tables.mjs';

/** make_profile.c says that `filter` and `saturate` are here. */
const SOURCE = `static int saturate(int x) { return x < 32767 ? x : 32767; }
/* </script><img src=x onerror=alert(2)> */
int filter(int a, int b)
{
    int sum = a * b;
    return saturate(sum);
}
${'\n'.repeat(20)}const char *key = "far from any code that ran";
`;

function makePages() {
    const source = join(scratch, 'filter.c');
    writeFileSync(source, SOURCE);
    for (const kind of ['system', 'changed', 'hostile', 'deep', 'empty']) {
        run(
            process.env.RA8_MAKE_PROFILE ?? join(ROOT, 'build/tests/viewer/viewer_make_profile'),
            kind,
            `${kind}.ra8prof`,
            source,
        );
        run('ra8prof', 'export', `${kind}.ra8prof`, '--format', 'html', '-o', `${kind}.html`);
    }
}

test('the page', async (suite) => {
    const launching = launchChromium();
    try {
        makePages();
        const reader = await Reader.start(await launching);
        for (const [name, body] of Object.entries({ ...chartTests, ...tableTests, ...pageTests, ...firmwareTests })) {
            if (!name.includes(process.argv[2] ?? '')) continue;
            await suite.test(name, async () => {
                await body(reader);
                assert.deepEqual(reader.problems.splice(0), []);
            });
        }
    } finally {
        await (await launching).close();
    }
});
