/** The doctor's calls to AWS. A failure ends the examination of one subject, and stops no other. */
import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { CloudWatch } from '@aws-sdk/client-cloudwatch';
import { EventBridge } from '@aws-sdk/client-eventbridge';
import { IoT } from '@aws-sdk/client-iot';
import { Lambda } from '@aws-sdk/client-lambda';
import { SNS } from '@aws-sdk/client-sns';
import pMap from 'p-map';
import { clientOptions, type AwsOptions } from '../../aws/client-options.js';
import { about, calling, CannotExamine, remarkOn, unchecked } from './diagnosis.js';
import type { Diagnosis, Remark } from './diagnosis.js';

/** The services allow only a few of these calls a second. */
const SUBJECTS_AT_ONCE = 4;

export class Calls {
  /** By their prefixes in IAM. Their calls throw only `CannotExamine`. */
  readonly services;

  /** @param deadline No call starts after it. One under way is bounded by its own timeout. */
  constructor(
    aws: AwsOptions,
    private readonly deadline: number,
  ) {
    // Adaptive retries slow down when a service throttles.
    const options = { ...clientOptions(aws), retryMode: 'adaptive' };
    this.services = {
      cloudformation: new CloudFormation(options),
      cloudwatch: new CloudWatch(options),
      events: new EventBridge(options),
      iot: new IoT(options),
      lambda: new Lambda(options),
      sns: new SNS(options),
    };
    for (const [prefix, client] of Object.entries(this.services)) {
      (client as SNS).middlewareStack.add((next, context) => (args) => {
        this.checkDeadline();
        return calling(`${prefix}:${context.commandName?.replace(/Command$/, '')}`, next(args));
      });
    }
  }

  /** Examines each subject, whatever becomes of the others. */
  async each<T extends { readonly name: string }>(
    subjects: readonly T[],
    examine: (subject: T) => Promise<Remark[]>,
  ): Promise<Diagnosis[]> {
    const one = async (subject: T): Promise<Diagnosis[]> => {
      try {
        this.checkDeadline();
        return about(subject.name, await examine(subject));
      } catch (error) {
        return about(subject.name, [remarkOn(error)]);
      }
    };
    return (await pMap(subjects, one, { concurrency: SUBJECTS_AT_ONCE })).flat();
  }

  private checkDeadline(): void {
    if (Date.now() <= this.deadline) return;
    throw new CannotExamine(unchecked('Time ran out: AWS answers too slowly.', 'Run this again.'));
  }
}
