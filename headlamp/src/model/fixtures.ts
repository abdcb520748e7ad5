import { Resource } from './common';

/** An object as the API server gives it, for the tests. */
export function resource<T extends Resource<unknown>>(
  name: string,
  fields: object = {},
  metadata: object = {}
): T {
  return {
    metadata: { name, creationTimestamp: '2027-01-05T09:00:00Z', ...metadata },
    ...fields,
  } as T;
}
