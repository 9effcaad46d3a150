/** Requests to the console's server. Each is for the page's device type, unless it has a `type` of its own. */
import { pageParams, queryOf, type Params } from './address.js';

export function get<Result>(path: string, query: Params): Promise<Result> {
  return call(`/api/${path}?${queryOf({ type: pageParams().type, ...query })}`);
}

export function post<Result>(path: string, fields: object = {}): Promise<Result> {
  const body = JSON.stringify({ type: pageParams().type, ...fields });
  return call(`/api/${path}`, { method: 'POST', body });
}

async function call<Result>(url: string, request?: RequestInit): Promise<Result> {
  const headers = {
    authorization: `Bearer ${pageParams().token ?? ''}`,
    'content-type': 'application/json',
  };
  const response = await fetch(url, { ...request, headers }).catch(() => {
    throw new Error('The console has stopped.');
  });
  const body: unknown = await response.json();
  if (!response.ok) throw new Error((body as { error: string }).error);
  return body as Result;
}
