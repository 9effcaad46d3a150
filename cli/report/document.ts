import { createHash } from 'node:crypto';
import { htmlDocument, webAsset } from '../console/assets.js';
import type { Report } from '../web/data.js';

/** One file that holds all that it needs. Its policy lets it load nothing, and run only its own script. */
export function reportDocument(report: Report): string {
  const [style, script] = [webAsset('style.css'), webAsset('report.js')];
  const policy = [
    "default-src 'none'",
    `script-src '${digest(script)}'`,
    `style-src '${digest(style)}'`,
    'img-src data:',
    "base-uri 'none'",
  ].join('; ');
  // With no `<` left in it, no name in the data can end its element.
  const data = JSON.stringify(report).replaceAll('<', '\\u003c');
  return htmlDocument(
    `<meta http-equiv="Content-Security-Policy" content="${policy}">\n<style>${style}</style>`,
    `<script id="data" type="application/json">${data}</script>\n<script>${script}</script>`,
  );
}

function digest(text: string): string {
  return `sha256-${createHash('sha256').update(text).digest('base64')}`;
}
