/** The view and its settings are kept in the address, so that links and the back button work. */
import { useLocation } from 'preact-iso/router';

export type Params = Partial<Record<string, string | number | null>>;

/**
 * What every link keeps: the console's secret, so that a reload or a new tab has it too, and the
 * device type that the page is for. Without a type it is for the stack's first.
 */
export function pageParams(): { token?: string; type?: string } {
  const { token, type } = Object.fromEntries(new URLSearchParams(location.search));
  return { token, type };
}

/** Leaves out what is empty. */
export function queryOf(params: Params): URLSearchParams {
  const given = Object.entries(params).map(([name, value]) => [name, String(value ?? '')]);
  return new URLSearchParams(given.filter(([, value]) => value !== ''));
}

export function link(view: string, params: Params = {}): string {
  return `/${view}?${queryOf({ ...pageParams(), ...params })}`;
}

interface Address {
  readonly params: Partial<Record<string, string>>;
  /** @param replaces Whether the back button skips the address as it was. */
  readonly change: (changes: Params, replaces?: boolean) => void;
  /** The props that tie a control to one of the settings. */
  readonly field: (name: string) => { value: string; onChange: (value: string) => void };
}

export function useAddress(): Address {
  const { path, query: params, route } = useLocation();
  const change: Address['change'] = (changes, replaces) => {
    const query = queryOf({ ...params, ...changes }).toString();
    if (query !== queryOf(params).toString()) route(`${path}?${query}`, replaces);
  };
  return {
    params,
    change,
    field: (name) => ({ value: params[name] ?? '', onChange: (to) => change({ [name]: to }) }),
  };
}
