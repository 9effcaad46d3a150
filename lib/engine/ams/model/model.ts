import type { GateSetup } from '../../setup.js';
import { Calibration } from '../scoring/calibration.js';
import { Mixture } from '../scoring/mixture.js';
import { StepModel } from '../scoring/steps.js';
import { centroidProximity, paperProximity } from '../selection/proximity.js';
import { Selector } from '../selection/selector.js';
import type { Point } from './point.js';
import { Population } from './population.js';
import type { Snapshot } from './snapshot.js';

/** A snapshot made ready for use under one configuration. Each part is built when it is first needed. */
export class Model extends Population {
  private builtMixture?: Mixture;
  private builtSteps?: StepModel;
  private builtCalibration?: Calibration;
  private selector?: Selector;

  constructor(
    readonly setup: GateSetup,
    snapshot: Snapshot,
  ) {
    super(setup, snapshot);
  }

  get mixture(): Mixture {
    return (this.builtMixture ??= new Mixture(this));
  }

  get steps(): StepModel {
    return (this.builtSteps ??= new StepModel(this));
  }

  get calibration(): Calibration {
    const { snapshot, setup } = this;
    return (this.builtCalibration ??= new Calibration(snapshot.scores, setup.gate.rejectRate));
  }

  /**
   * The name of the partition that a point resembles most.
   * @param home The partition that the reading was sent to, if any.
   */
  route(point: Point, home: string | null): string {
    this.selector ??= new Selector(
      this.setup,
      this.clusters,
      this.snapshot.paper ? paperProximity(this, this.mixture) : centroidProximity(this),
    );
    return this.clusters[this.selector.select(point, home)].name;
  }
}
