import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';
import { messageOf, WeirError } from '../../lib/errors.js';

export class PortTakenError extends WeirError {
  override name = 'PortTakenError';

  constructor(readonly port: number) {
    super(`Port ${port} is in use.`);
  }
}

/**
 * Listens on loopback alone, and gives the host and port.
 * @param port 0 takes any free port.
 */
export async function listen(server: Server, port: number): Promise<string> {
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') throw new PortTakenError(port);
    throw new WeirError(`Port ${port} cannot be used: ${messageOf(error)}`);
  }
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}
