import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** In the working folder: the address file, and a folder of data for each stack. */
export const LOCAL_FOLDER = '.weir';
const ADDRESS_FILE = join(LOCAL_FOLDER, 'local.json');

/** How other commands in the same folder find a running local stack. */
export interface LocalAddress {
  readonly pid: number;
  readonly endpoint: string;
  readonly mqttUrl: string;
  readonly stackName: string;
  readonly region: string;
}

/** The local stack that is running in `folder`, if any. A file left by a crash does not count. */
export function readAddress(folder = '.'): LocalAddress | undefined {
  try {
    const address = JSON.parse(readFileSync(join(folder, ADDRESS_FILE), 'utf8')) as LocalAddress;
    // Signal 0 only asks whether the process exists, and throws if it does not.
    process.kill(address.pid, 0);
    return address;
  } catch {
    return undefined;
  }
}

export function writeAddress(stack: Omit<LocalAddress, 'pid'>, folder = '.'): void {
  const { endpoint, mqttUrl, stackName, region } = stack;
  const address: LocalAddress = { pid: process.pid, endpoint, mqttUrl, stackName, region };
  const path = join(folder, ADDRESS_FILE);
  mkdirSync(join(folder, LOCAL_FOLDER), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, `${JSON.stringify(address, null, 2)}\n`);
  renameSync(`${path}.${process.pid}`, path);
}

/** Removes the file if this process wrote it. */
export function removeAddress(folder = '.'): void {
  if (readAddress(folder)?.pid === process.pid) rmSync(join(folder, ADDRESS_FILE));
}
