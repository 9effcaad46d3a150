import { execFileSync } from 'node:child_process';

/** Tests run the real command and the real bundles, so both are built first. */
export default function build() {
  execFileSync(process.execPath, ['--import', 'tsx', 'scripts/build.ts'], { stdio: 'inherit' });
}
