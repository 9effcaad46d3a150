import { openWholeLake } from '../store/lake/open.js';
import type { Stack } from '../store/stack.js';
import { LakeView } from '../store/lake/view.js';

/** The lake of the device type that `stack` is a view of, as it now is. */
export async function viewLake(stack: Stack): Promise<LakeView> {
  return LakeView.open(await openWholeLake(stack));
}

/** Opens the lake the first time that it is called, and never if it is not. */
export function lazyLake(stack: Stack): () => Promise<LakeView> {
  let view: Promise<LakeView> | undefined;
  return () => (view ??= viewLake(stack));
}
