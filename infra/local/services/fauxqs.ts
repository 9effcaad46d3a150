import { randomUUID } from 'node:crypto';
import { Agent, request, type RequestOptions } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buildApp } from 'fauxqs';
import { REGION, type Reply } from '../calls.js';

/** The fauxqs server, which answers only this process: everyone else goes through the endpoint. */
export class Fauxqs {
  private readonly app = buildApp({ logger: false, defaultRegion: REGION });
  private readonly agent = new Agent({ keepAlive: true });
  private readonly token = randomUUID();
  private port = 0;

  static async start(): Promise<Fauxqs> {
    const fauxqs = new Fauxqs();
    const { app, token } = fauxqs;
    app.addHook('onRequest', ({ headers }, reply, done) =>
      headers.authorization === token ? done() : void reply.status(403).send(),
    );
    // Closing an idle connection would race with a request that is about to reuse it.
    app.server.keepAliveTimeout = 0;
    await app.listen({ host: '127.0.0.1', port: 0 });
    fauxqs.port = (app.server.address() as AddressInfo).port;
    return fauxqs;
  }

  post(headers: Record<string, string>, body: string): Promise<Reply<string>> {
    return this.send({ method: 'POST' }, headers, body);
  }

  /** Reads one of fauxqs's own views of its state. */
  async inspect<View>(path: string): Promise<View> {
    return JSON.parse((await this.send({ path: `/_fauxqs/${path}` })).body) as View;
  }

  async close(): Promise<void> {
    await this.app.close();
    this.agent.destroy();
  }

  private send(options: RequestOptions, extra: object = {}, body?: string): Promise<Reply<string>> {
    const { agent, port, token } = this;
    // fauxqs builds its queues' URLs from the Host, which is kept free of the port.
    const headers = { ...extra, host: 'localhost', authorization: token };
    return new Promise((resolve, reject) => {
      request({ ...options, host: '127.0.0.1', port, agent, headers }, (response) => {
        let text = '';
        response.setEncoding('utf8').on('data', (chunk: string) => (text += chunk));
        response.on('end', () => resolve({ status: response.statusCode ?? 500, body: text }));
        response.on('error', reject);
      })
        .on('error', reject)
        .end(body);
    });
  }
}
