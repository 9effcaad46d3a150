/** How a caller chooses device types and reading times. */
import { viewsOf, type Stack } from '../store/stack.js';
import { UsageError } from '../errors.js';

export interface TypeFilter {
  /** The device type. Default: every one. */
  readonly type?: string;
}

/** In milliseconds since 1970. */
export interface TimeRange {
  /** The first reading time to include. */
  readonly from?: number;
  /** The first to leave out. */
  readonly to?: number;
}

/** @throws UsageError if that leaves several types. */
export function onlyView(stack: Stack, filter: TypeFilter): Stack {
  const [view, other] = viewsOf(stack, filter);
  if (other) throw new UsageError('The stack has several device types. Name one.');
  return view;
}

/**
 * The view of the device's type.
 *
 * @throws UsageError unless exactly one type has heard it.
 */
export async function viewOfDevice(
  stack: Stack,
  device: string,
  filter: TypeFilter,
  isKnown = isHeard,
): Promise<Stack> {
  const views = viewsOf(stack, filter);
  const known = await Promise.all(views.map((view) => isKnown(view, device)));
  const found = views.filter((_, i) => known[i]);
  if (found.length === 1) return found[0];
  const types = found.map(({ config }) => config.type).join(', ');
  throw new UsageError(
    found.length === 0
      ? `No device called "${device}" has been heard.`
      : `There is a device "${device}" in each of ${types}. Name its type.`,
  );
}

export async function isHeard({ devices }: Stack, device: string): Promise<boolean> {
  return (await devices.read(device)).lastSeen > 0;
}
