import { readFileSync } from 'node:fs';
import { packagePath } from '../../lib/package.js';

/** One of the files that the build makes of cli/web/. */
export function webAsset(name: string): string {
  return readFileSync(packagePath('dist', 'web', name), 'utf8');
}

/** The document around a page that its script draws. Both arguments are HTML. */
export function htmlDocument(head: string, scripts: string): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Weir</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(webAsset('icon.svg'))}">
${head}
</head>
<body>
<div id="app"></div>
<noscript>This page needs JavaScript.</noscript>
${scripts}
</body>
</html>
`;
}
