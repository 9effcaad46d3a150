import { parametersOf, type GateSetup } from '../ams/setup.js';
import { Inspector, type InspectorOptions } from '../checks/inspector.js';
import { PeerView } from '../checks/sensor/peers.js';
import { Marker } from '../rules/marks.js';
import { rulebooksOf } from '../rules/rulebook.js';
import { groupOf, type Group } from '../../config/groups.js';
import type { Variable } from '../../config/variables.js';
import type { Peer } from '../peer.js';
import type { Reading } from '../../model/reading.js';

/** The devices of one group, or those of none. They share limits, and are each other's peers. */
export interface Cohort {
  /** Empty for the devices that are in no group. */
  readonly group: string;
  readonly variables: readonly Variable[];
  readonly inspector: Inspector;
  readonly peers: PeerView;
}

/** Finds a reading's cohort, and makes each ready when it is first needed. */
export class Cohorts {
  private readonly built = new Map<Group | undefined, Cohort>();

  constructor(
    private readonly setup: GateSetup,
    private readonly options: Pick<InspectorOptions, 'fleet'>,
    private readonly peers: readonly Peer[] = [],
  ) {}

  of(reading: Reading): Cohort {
    const group = groupOf(this.setup, reading);
    let cohort = this.built.get(group);
    if (!cohort) this.built.set(group, (cohort = this.build(group)));
    return cohort;
  }

  private build(group: Group | undefined): Cohort {
    const { name = '', variables = this.setup.variables } = group ?? {};
    const parameters = parametersOf(this.setup);
    const marker = Marker.of(variables, rulebooksOf(this.setup, group).marks);
    const own = this.peers.filter((peer) => peer.group === name);
    return {
      group: name,
      variables,
      inspector: new Inspector(variables, { fleet: this.options.fleet, parameters, marker }),
      peers: new PeerView(own, parameters.drift),
    };
  }
}
