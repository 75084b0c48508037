import { decodePage } from './data/columns.js';
import { openDiffPage } from './views/diff-page.js';
import { openProfilePage } from './views/profile-page.js';

const pageData = decodePage(document.getElementById('data')?.textContent ?? '');
if (pageData.kind === 'diff') openDiffPage(pageData);
else openProfilePage(pageData);
