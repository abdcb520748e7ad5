import { ApiProxy } from '@kinvolk/headlamp-plugin/lib';
import { sluiceVersions } from '../model/common';
import { endedBy, OverrideSpec } from '../model/GateOverride';

export const overridesCrd = 'gateoverrides.sluice.dev';
const path = `/apis/${sluiceVersions[0]}/gateoverrides`;

/** The API server's name for the user, which is the only one that an override may carry. */
async function userName(): Promise<string> {
  const review = await ApiProxy.post('/apis/authentication.k8s.io/v1/selfsubjectreviews', {
    apiVersion: 'authentication.k8s.io/v1',
    kind: 'SelfSubjectReview',
  });
  return review.status.userInfo.username;
}

export async function createOverride(name: string, spec: Omit<OverrideSpec, 'by'>): Promise<void> {
  await ApiProxy.post(path, {
    apiVersion: sluiceVersions[0],
    kind: 'GateOverride',
    metadata: { generateName: `${name.replaceAll('.', '-').slice(0, 50)}-` },
    spec: { ...spec, by: await userName() },
  });
}

export async function endOverride(name: string): Promise<void> {
  await ApiProxy.patch(`${path}/${name}`, {
    metadata: { annotations: { [endedBy]: await userName() } },
  });
}
