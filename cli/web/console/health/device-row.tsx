import type { ComponentChildren, VNode } from 'preact';
import { Name, type Parent } from '../../parts/layout.js';
import { link } from '../address.js';
import { useOverview } from '../live.js';
import type { Subject } from './sensor-controls.js';

export function DeviceLink({ type, device }: Subject): VNode {
  const isOwnType = type === useOverview().status.type;
  return (
    <a class="device" href={link('devices', isOwnType ? { device } : { type, device })}>
      <Name text={device} />
    </a>
  );
}

/** A device in a `<ul class="rows visits">`: its name over a note, beside how it is doing. */
export function DeviceRow(props: Parent & { of: Subject; note: ComponentChildren }): VNode {
  return (
    <li>
      <div>
        <DeviceLink {...props.of} />
        <p class="note">{props.note}</p>
      </div>
      <div>{props.children}</div>
    </li>
  );
}
