/** What the doctor says of one thing, and how a failed call becomes that. */
import { messageOf, WeirError } from '../../errors.js';

export interface Diagnosis {
  /** `unchecked` says nothing of the subject's health. */
  readonly status: 'ok' | 'warning' | 'problem' | 'unchecked';
  /** What was looked at, such as a rule's name. */
  readonly subject: string;
  readonly detail: string;
  /** What to do. Null only if the status is `ok`. */
  readonly advice: string | null;
}

export type Remark = Omit<Diagnosis, 'subject'>;

export const ok = (detail: string): Remark => ({ status: 'ok', detail, advice: null });

const advising =
  (status: Remark['status']) =>
  (detail: string, advice: string): Remark => ({ status, detail, advice });

export const warning = advising('warning');
export const problem = advising('problem');
export const unchecked = advising('unchecked');

/** Something was changed by hand. A plain `cdk deploy` does not help, since the template has not changed. */
export const drifted = (detail: string): Remark =>
  problem(detail, 'Restore it, by hand or with `cdk deploy --revert-drift`.');

export const MISSING = drifted('It does not exist.');

export const NOT_CREATED = problem(
  'It is in the template, but was not created.',
  'Deploy again. Some emulators skip this kind of resource.',
);

/** Ends the examination of one subject, and says why. */
export class CannotExamine extends WeirError {
  constructor(readonly remark: Remark) {
    super(remark.detail);
  }
}

/** Awaits a call to AWS. @param action What IAM calls it. @throws CannotExamine */
export async function calling<T>(action: string, call: Promise<T>): Promise<T> {
  try {
    return await call;
  } catch (error) {
    throw new CannotExamine(remarkOnFailure(action, error));
  }
}

function remarkOnFailure(action: string, error: unknown): Remark {
  const { name = '' } = error as Partial<Error>;
  if (/^((Resource)?NotFoundException|QueueDoesNotExist)$/.test(name)) return MISSING;
  if (/AccessDenied|Unauthorized|AuthorizationError|Forbidden/.test(name)) {
    // A call can need another first, as publishing needs the endpoint. AWS then names that one.
    const refused = /to perform: (\w+:\w+)/.exec(messageOf(error))?.[1] ?? action;
    return unchecked(`Your credentials may not call ${refused}.`, 'Allow it, and run this again.');
  }
  return unchecked(
    `${action} failed: ${messageOf(error).split('\n')[0]}`,
    'An emulator may not support it. On AWS, run this again.',
  );
}

/** Why an examination ended early. */
export function remarkOn(error: unknown): Remark {
  if (error instanceof CannotExamine) return error.remark;
  return unchecked(`The answer was not as expected: ${messageOf(error)}`, 'Check it by hand.');
}

export function about(subject: string, remarks: readonly Remark[]): Diagnosis[] {
  return remarks.map((remark) => ({ subject, ...remark }));
}

/** The remarks that apply, or else that all is well. */
export function faultsOr(well: string, remarks: readonly (Remark | false | undefined)[]): Remark[] {
  const faults = remarks.filter((remark) => !!remark);
  return faults.length > 0 ? faults : [ok(well)];
}
