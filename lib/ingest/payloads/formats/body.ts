import type { Config } from '../../../config/config.js';
import type { DialectRegistry } from '../dialects/registry.js';
import {
  elementsOf,
  jsonElements,
  sizeProblem,
  payloadText,
  type Element,
} from '../json/elements.js';
import { Problem } from '../problem.js';
import type { Origin } from '../topics.js';
import type { WithBirths } from './births.js';
import { readLines } from './line-protocol.js';
import type { FormatName } from '../../../config/payload-formats.js';
import { sparkplugTest } from './needed.js';
import * as plugins from './plugins.js';

/** A message, taken apart. It has no elements if it is only the protocol's housekeeping. */
export interface Body {
  readonly elements: Element[] | Problem;
  /** The device, where the protocol gives topics a meaning of its own. */
  readonly device?: string;
}

/**
 * Takes messages apart in a configuration's format. JSON is read under every format, because
 * `weir send` publishes it, and the quarantine keeps one part of a binary message in it.
 */
export class BodyReader {
  private readonly format: FormatName;
  private readonly isSparkplug: (topic: string) => boolean;
  private readSparkplug: ((message: WithBirths) => Element | Problem) | undefined;

  constructor(
    config: Pick<Config, 'partitions' | 'payload'>,
    private readonly dialects: DialectRegistry,
  ) {
    this.format = config.payload.format ?? 'auto';
    this.isSparkplug = sparkplugTest(config);
  }

  read(message: WithBirths, origin: Origin): Body {
    const { payload, topic } = message;
    const tooLarge = sizeProblem(payload);
    if (tooLarge) return { elements: tooLarge };
    if (!this.isSparkplug(topic)) return { elements: this.elementsIn(payload, origin) };

    const { kind, sender: device } = plugins.sparkplug.readTopic(topic);
    if (kind === 'housekeeping') return { elements: [] };
    if (startsAsJson(payload)) return { device, elements: this.elementsIn(payload, origin) };
    const element = (this.readSparkplug ??= plugins.sparkplug.reader())(message);
    return { device, elements: element instanceof Problem ? element : [element] };
  }

  private elementsIn(payload: Uint8Array, { variable }: Origin): Element[] | Problem {
    const { format, dialects } = this;
    const isCbor =
      format === 'cbor' ? !startsAsJson(payload) : format === 'senml' && startsAsCborArray(payload);
    if (isCbor) {
      const json = plugins.cbor(payload);
      return json instanceof Problem ? json : elementsOf(json, payload, dialects);
    }

    const text = payloadText(payload);
    if (text instanceof Problem) return text;
    const elements = jsonElements(text, payload, dialects);
    if (!(elements instanceof Problem) || /^[[{]/.test(text)) return elements;
    const lines = format === 'auto' || format === 'influx' ? readLines(text) : [];
    if (lines.some(({ json }) => !(json instanceof Problem))) return lines;
    if (format === 'influx' && lines.length > 0) return lines[0].json as Problem;
    // Where the topic names the variable, its value is often bare text such as `ON`.
    return variable === undefined ? elements : [{ json: text, bytes: () => payload }];
  }
}

/** No CBOR map or array, and no Sparkplug payload, starts with either bracket. */
function startsAsJson([first]: Uint8Array): boolean {
  return first === 0x7b || first === 0x5b;
}

/** An array, or the tag by which CBOR announces itself. Neither starts JSON. */
function startsAsCborArray([first]: Uint8Array): boolean {
  return first >> 5 === 4 || first === 0xd9;
}
