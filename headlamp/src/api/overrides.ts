import { ApiProxy } from '@kinvolk/headlamp-plugin/lib';
import { sluiceVersion } from '../model/common';
import { endedBy, OverrideSpec } from '../model/GateOverride';
import { clusterNow, noteClusterTime } from './clock';

export const overridesCrd = 'gateoverrides.sluice.dev';
const path = `/apis/${sluiceVersion}/gateoverrides`;

/** The API server's name for the user, which is the only one that an override may carry. */
async function userName(): Promise<string> {
  const askedAt = Date.now();
  const review = await ApiProxy.post('/apis/authentication.k8s.io/v1/selfsubjectreviews', {
    apiVersion: 'authentication.k8s.io/v1',
    kind: 'SelfSubjectReview',
  });
  // Unlike a Date header, no proxy or browser keeps this from the page.
  noteClusterTime(review.metadata?.creationTimestamp, askedAt);
  return review.status.userInfo.username;
}

/** It lasts for so many seconds, unless the spec has an end. */
export async function createOverride(
  name: string,
  spec: Omit<OverrideSpec, 'by'>,
  seconds: number
): Promise<void> {
  const by = await userName();
  const until = spec.until ?? new Date(clusterNow() + seconds * 1000).toISOString();
  // An older CRD would drop `namespace`, and the override would then be for everyone.
  await ApiProxy.post(`${path}?fieldValidation=Strict`, {
    apiVersion: sluiceVersion,
    kind: 'GateOverride',
    metadata: { generateName: `${name.replaceAll('.', '-').slice(0, 50)}-` },
    spec: { ...spec, until, by },
  });
}

export async function endOverride(name: string): Promise<void> {
  await ApiProxy.patch(`${path}/${name}`, {
    metadata: { annotations: { [endedBy]: await userName() } },
  });
}
