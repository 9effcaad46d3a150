/** Single devices' states, as an operator reads and changes them. */
import pMap from 'p-map';
import { groupBy } from '../../collections.js';
import type { Config } from '../../config/config.js';
import { newDevice, type Device } from '../../engine/device.js';
import { EMPTY_OUTBOX, type Checkpoint } from './checkpoint.js';
import { addressOf, shardAt } from './parcel.js';
import { ShardFleet, unpackDevice, type Inherited } from './shard-fleet.js';
import type { Shards } from './shards.js';

const SHARDS_AT_ONCE = { concurrency: 8 };

/** Those of these devices that an earlier release left, and that `weir migrate` has not yet moved. */
export type Inheritance = (names: readonly string[]) => Promise<Map<string, Inherited>>;

export class Devices {
  constructor(
    private readonly config: Config,
    private readonly shards: Shards,
    private readonly inherit: Inheritance,
  ) {}

  /** One that has not been heard has a `lastSeen` of 0. */
  async read(name: string): Promise<Device> {
    return (await this.readMany([name]))[0];
  }

  /** In the order of `names`. */
  async readMany(names: readonly string[]): Promise<Device[]> {
    const found = new Map<string, Device>();
    const read = async ({ shard, revision, own }: Group): Promise<void> => {
      for (const { devices } of await this.shards.read(shard, revision)) {
        for (const name of own) {
          const packed = devices.get(name);
          if (packed) found.set(name, unpackDevice(name, packed));
        }
      }
    };
    await pMap(await this.byShard(names), read, SHARDS_AT_ONCE);
    const inherited = await this.inherit(names.filter((name) => !found.has(name)));
    return names.map((name) => found.get(name) ?? inherited.get(name)?.device ?? newDevice(name));
  }

  /** The devices of a checkpoint, with any of `names` that an earlier release left. */
  async fleetOf({ devices }: Checkpoint, names: Iterable<string>): Promise<ShardFleet> {
    return new ShardFleet(
      this.config,
      devices,
      await this.inherit([...names].filter((name) => !devices.has(name))),
    );
  }

  /**
   * Changes devices safely beside their gates, in one write for each shard.
   *
   * @param change Is given those of one shard, and may give other fields of its checkpoint. It is called again after a conflict.
   */
  async change(
    names: readonly string[],
    change: (
      fleet: ShardFleet,
      own: readonly string[],
      checkpoint: Checkpoint,
    ) => Partial<Checkpoint> | void,
  ): Promise<void> {
    const changeShard = async ({ shard, own }: Group): Promise<void> => {
      const split = await this.shards.update(shard, async (checkpoint) => {
        const fleet = await this.fleetOf(checkpoint, own);
        const changed = change(fleet, own, checkpoint);
        const { devices, ...sent } = fleet.close(Date.now());
        return { ...changed, devices, outbox: { ...EMPTY_OUTBOX, ...sent } };
      });
      if (!split) return;
      const parts = new Set(split.parts);
      for (const [part, some] of groupBy(own, (name) => shardAt(addressOf(name), parts)))
        await changeShard({ shard: part, own: some });
    };
    await pMap(await this.byShard(names), changeShard, SHARDS_AT_ONCE);
  }

  private async byShard(names: readonly string[]): Promise<Group[]> {
    if (names.length === 0) return [];
    const revisions = new Map(
      (await this.shards.list()).map(({ shard, revision }) => [shard, revision]),
    );
    const listed = new Set(revisions.keys());
    const groups = groupBy(names, (name) => shardAt(addressOf(name), listed));
    return [...groups].map(([shard, own]) => ({ shard, revision: revisions.get(shard), own }));
  }
}

interface Group {
  readonly shard: string;
  readonly revision?: number;
  readonly own: readonly string[];
}
