/** The building blocks of both pages. */
import type { ComponentChildren, VNode } from 'preact';
import { clamp } from '../../../lib/maths/numbers.js';

export interface Parent {
  readonly children?: ComponentChildren;
}

export function Masthead({ title, children }: Parent & { title: string }): VNode {
  const icon = document.querySelector<HTMLLinkElement>('link[rel=icon]')?.href;
  return (
    <header class="masthead">
      <h1>
        <img src={icon} alt="" width="24" height="24" />
        Weir {title && <Name text={title} />}
      </h1>
      {children}
    </header>
  );
}

interface CardProps extends Parent {
  readonly title: ComponentChildren;
  readonly note?: ComponentChildren;
  readonly tools?: ComponentChildren;
}

export function Card({ title, note, tools, children }: CardProps): VNode {
  return (
    <section class="card" tabIndex={-1}>
      <header>
        <div>
          <h2>{title}</h2>
          {note && <p class="note">{note}</p>}
        </div>
        {tools && <div class="tools">{tools}</div>}
      </header>
      {children}
    </section>
  );
}

export type Figure = readonly [
  value: string,
  note: string,
  more?: { unit?: string; isAlarming?: boolean },
];

/** The headline numbers, by their labels. One that is false is left out. */
export function Figures({ figures }: { figures: Record<string, Figure | false> }): VNode {
  const tile = (label: string, [value, note, more]: Figure): VNode => (
    <div key={label} class={more?.isAlarming ? 'alarming' : undefined}>
      <dt>{label}</dt>
      <dd class="value">
        {value} {more?.unit && <small>{more.unit}</small>}
      </dd>
      <dd class="note">{note}</dd>
    </div>
  );
  const tiles = Object.entries(figures).map(([label, figure]) => figure && tile(label, figure));
  return <dl class="figures">{tiles}</dl>;
}

interface NoticeProps extends Parent {
  readonly tone: 'info' | 'warning' | 'error';
  readonly title: string;
  readonly lines?: readonly string[];
  readonly action?: ComponentChildren;
}

export function Notice({ tone, title, lines = [], action, children }: NoticeProps): VNode {
  return (
    <div class={`notice ${tone}`} role={tone === 'error' ? 'alert' : 'status'}>
      <div>
        <strong>{title}</strong> {children}
        {lines.map((line) => (
          <Name text={line} look="line" />
        ))}
      </div>
      {action}
    </div>
  );
}

export function Empty({
  title,
  role,
  children,
}: Parent & { title: string; role?: 'status' }): VNode {
  return (
    <div class="empty" role={role}>
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

/** Text from a device, whole. It wraps, and cannot turn its neighbours' direction. */
export function Name({
  text,
  look = '',
  title,
}: {
  text: string;
  look?: string;
  title?: string;
}): VNode {
  return (
    <bdi class={`name ${look}`} title={title}>
      {text}
    </bdi>
  );
}

/** What a chart's symbols mean, by the class that draws each. One that is false is left out. */
export function Keys({ keys }: { keys: Record<string, string | false | null> }): VNode[] {
  const shown = Object.entries(keys).filter(([, meaning]) => meaning);
  return shown.map(([look, meaning]) => (
    <span key={look} class="key">
      <i class={look} /> {meaning}
    </span>
  ));
}

/** `to` is left out. */
export interface Span {
  readonly from: number;
  readonly to: number;
}

/** Covers the part of its parent's width that the time `of` takes of the time `within`. */
export function Stretch({ of, within, look }: { of: Span; within: Span; look: string }): VNode {
  const length = within.to - within.from;
  const place = (time: number): number =>
    (100 * clamp(time - within.from, 0, length)) / (length || 1);
  const [left, right] = [place(of.from), place(of.to)];
  return <span class={`stretch ${look}`} style={{ left: `${left}%`, width: `${right - left}%` }} />;
}

export function Bar({ share, colour }: { share: number; colour: string }): VNode {
  return (
    <span class="bar" aria-hidden="true">
      <span style={{ width: `${100 * (share || 0)}%`, background: colour }} />
    </span>
  );
}
