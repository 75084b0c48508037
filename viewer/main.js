import { decodePage } from './data/columns.js';

const data = decodePage(document.getElementById('data')?.textContent ?? '');
document.body.append(`${data.functions.length} functions ran`);
