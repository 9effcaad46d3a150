import { parquetMetadata } from 'hyparquet';
import { median, sum } from '../../lib/maths/numbers.js';
import { groupBy } from '../../lib/collections.js';
import type { Call, Interceptor, Reply } from '../../infra/local/calls.js';
import type { Invocation } from '../../infra/local/lambda/functions.js';
import type { LogLine } from '../../infra/local/lambda/logs.js';
import type { ObjectInput } from '../../infra/local/services/buckets.js';
import { METRICS } from '../../lib/aws/metrics.js';
import { parseObject } from '../../lib/formats/encodings.js';
import { BILLED_BYTES, GIGABYTE } from './prices.js';
import { Usage } from './usage.js';

/** What a call from a function to another service is taken to last on AWS. S3's usually take longer. */
const CALL_MILLISECONDS = 8;
/** Lambda gives a function one whole core at this size, and a share of one below it. */
const WHOLE_CORE_MEGABYTES = 1769;
/** The START, END and REPORT lines that Lambda logs for each invocation. */
const PLATFORM_LOG_BYTES = 350;
const VERDICTS = [METRICS.accepted, METRICS.rejected, METRICS.invalid];
const READS = new Set(['GetItem', 'BatchGetItem', 'Query', 'Scan']);

type Consumed = { TableName: string; CapacityUnits: number };

/** What a stretch of a run consumed. */
export interface Metered {
  readonly usage: Usage;
  /** By function. */
  readonly invocations: Map<string, number>;
  /** The GB-seconds in which it computed, and did not wait for a call. */
  readonly computing: Map<string, number>;
  /** Rows written to Parquet files, rewritten ones too. */
  readonly lakeRows: number;
  /** Readings that got a verdict. */
  readonly judged: number;
}

/** Counts what a local stack would be billed for. It expects one invocation at a time. */
export class Meter {
  private usage = new Usage();
  private invoked: { invocation: Invocation; callsInSeries: number }[] = [];
  private callsInSeries = 0;
  private lakeRows = 0;
  private judged = 0;

  readonly interceptor: Interceptor = async (call, next) => {
    const place = this.callsInSeries + 1;
    const asked = call.service === 'dynamodb' ? { ReturnConsumedCapacity: 'TOTAL' } : {};
    const reply = await next({ ...call, input: { ...call.input, ...asked } });
    // A call that starts after another has ended is counted as having waited for it.
    if (call.caller.type === 'function') this.callsInSeries = Math.max(this.callsInSeries, place);
    if (call.caller.type !== 'operator') this.count(call, reply);
    return reply;
  };

  readonly onInvocation = (invocation: Invocation): void => {
    this.invoked.push({ invocation, callsInSeries: this.callsInSeries });
    this.callsInSeries = 0;
  };

  readonly onLog = ({ source, text }: LogLine): void => {
    this.usage.add('Log GB', source, Buffer.byteLength(text) / GIGABYTE);
    const metrics = (parseObject(text) ?? {}) as Record<string, number | number[]>;
    this.judged += sum(VERDICTS.flatMap((name) => metrics[name] ?? []));
  };

  /** A mapping's receives depend on the timing of real traffic, so they are calculated and not counted. */
  onReceives(name: string, calls: number): void {
    this.usage.add('SQS requests', `${name}: ReceiveMessage`, calls);
  }

  onPublication(payloadBytes: number, basicIngest: boolean): void {
    const units = Math.ceil(payloadBytes / BILLED_BYTES.iot);
    this.usage.add('IoT rules and actions', 'devices', 2 * units);
    if (!basicIngest) this.usage.add('IoT messages', 'devices', units);
  }

  async during(work: () => Promise<unknown>): Promise<Metered> {
    [this.usage, this.invoked, this.lakeRows, this.judged] = [new Usage(), [], 0, 0];
    await work();
    const { usage, lakeRows, judged } = this;
    const [invocations, computed] = [new Map<string, number>(), new Map<string, number>()];
    for (const [name, runs] of groupBy(this.invoked, (run) => run.invocation.function.name)) {
      const { memoryMegabytes } = runs[0].invocation.function;
      // The median leaves out compilation, and whatever else this machine was doing.
      // It is negated so that of two runs it takes the quicker.
      const busy = -median(runs.map(({ invocation }) => -invocation.busyMilliseconds));
      const computing = busy * runs.length * Math.max(1, WHOLE_CORE_MEGABYTES / memoryMegabytes);
      const waiting = sum(runs.map((run) => run.callsInSeries)) * CALL_MILLISECONDS;
      const gigabyteSeconds = (milliseconds: number): number =>
        (milliseconds / 1000) * (memoryMegabytes / 1024);
      usage
        .add('Lambda requests', name, runs.length)
        .add('Lambda GB-seconds', name, gigabyteSeconds(computing + waiting))
        .add('Log GB', name, (runs.length * PLATFORM_LOG_BYTES) / GIGABYTE);
      computed.set(name, gigabyteSeconds(computing));
      invocations.set(name, runs.length);
    }
    this.usage = new Usage();
    return { usage, lakeRows, judged, invocations, computing: computed };
  }

  private count(call: Call, reply: Reply): void {
    const { service, action, caller, input } = call;
    const by = `${caller.type === 'rule' ? 'rules' : caller.name}: ${action}`;
    if (service === 'dynamodb') {
      this.countCapacity(by, call, reply);
    } else if (service === 's3') {
      this.countObjects(by, call as Call<ObjectInput>);
    } else if (action === 'Publish' && service === 'iot') {
      const { payload } = input as { payload: Buffer };
      this.usage.add('IoT messages', by, Math.ceil(payload.length / BILLED_BYTES.iot));
    } else if (service !== 'iot' && action !== 'ReceiveMessage') {
      const units = Math.ceil(JSON.stringify(input).length / BILLED_BYTES.request);
      const { QueueUrl = '' } = input as { QueueUrl?: string };
      const kind = QueueUrl.endsWith('.fifo') ? 'SQS FIFO requests' : 'SQS requests';
      this.usage.add(service === 'sqs' ? kind : 'SNS requests', by, units);
    }
  }

  /** Deleting is free. Only the Parquet files stay for long. */
  private countObjects(by: string, { action, input: { Key, Body } }: Call<ObjectInput>): void {
    if (action === 'DeleteObject') return;
    this.usage.add(action === 'GetObject' ? 'S3 reads' : 'S3 writes and lists', by, 1);
    if (action !== 'PutObject' || !Body || !/-\w+\.parquet$/.test(Key)) return;
    this.lakeRows += Number(parquetMetadata(new Uint8Array(Body).buffer).num_rows);
    this.usage.add('S3 GB-months', 'lake', Body.length / GIGABYTE);
  }

  private countCapacity(by: string, call: Call<{ TableName?: string }>, { body }: Reply): void {
    const { action, input } = call;
    const unit = READS.has(action) ? 'DynamoDB read units' : 'DynamoDB write units';
    // A failed condition is billed, though its reply does not say so.
    const unreported = { TableName: input.TableName ?? '', CapacityUnits: 1 };
    const { ConsumedCapacity = unreported } = body as { ConsumedCapacity?: Consumed | Consumed[] };
    for (const { TableName, CapacityUnits } of [ConsumedCapacity].flat()) {
      // So is a query that finds nothing.
      const table = /Tables([A-Z][a-z]+)/.exec(TableName)?.[1].toLowerCase();
      this.usage.add(unit, `${by} on ${table}`, CapacityUnits || 1);
    }
  }
}
