import { readFileSync } from 'node:fs';
import type { IClientOptions } from 'mqtt';
import { messageOf, UsageError, WeirError } from '../../lib/errors.js';

/** Files in PEM form. */
export interface TlsFiles {
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: string;
}

export interface Broker {
  /** The address without its credentials. Nothing else of a broker may be shown. */
  readonly address: string;
  readonly options: IClientOptions;
}

/** No error quotes the URL, since it may hold a password. */
export function brokerAt(text: string, files: TlsFiles): Broker {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // A password with a bare `/`, `?` or `#` would be taken for the host, the port or the path.
  const isCut = url && `${url.pathname}${url.search}${url.hash}`.includes('@');
  if (!url?.hostname || isCut || !['mqtt:', 'mqtts:'].includes(url.protocol)) {
    throw new UsageError(
      '--listen needs an address such as mqtt://host:1883 or mqtts://user@host. A password may be given in WEIR_MQTT_PASSWORD.',
    );
  }
  const isSecure = url.protocol === 'mqtts:';
  if (!isSecure && (files.ca ?? files.cert ?? files.key)) {
    throw new UsageError('--ca, --cert and --key need an address that starts with mqtts://.');
  }
  const port = Number(url.port || (isSecure ? 8883 : 1883));
  return {
    address: `${url.protocol}//${url.hostname}:${port}`,
    options: {
      protocol: isSecure ? 'mqtts' : 'mqtt',
      host: url.hostname.replace(/^\[|\]$/g, ''),
      port,
      username: unescaped(url.username) || process.env.WEIR_MQTT_USERNAME,
      password: unescaped(url.password) || process.env.WEIR_MQTT_PASSWORD,
      ca: contentOf('--ca', files.ca),
      cert: contentOf('--cert', files.cert),
      key: contentOf('--key', files.key),
    },
  };
}

/** A percent sign that starts no escape stands for itself. */
function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function contentOf(flag: string, path: string | undefined): Buffer | undefined {
  try {
    return path === undefined ? undefined : readFileSync(path);
  } catch (error) {
    throw new WeirError(`${flag} cannot be read: ${messageOf(error)}`);
  }
}
