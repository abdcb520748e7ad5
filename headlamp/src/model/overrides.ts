import { timeOf } from './common';
import { GateOverride, OverrideSpec, Standing } from './GateOverride';
import { GatePolicy, Override } from './GatePolicy';

/** A GateOverride, or a policy's own spec.override, with what Sluice says of it. */
export interface ListedOverride {
  key: string;
  /** Missing for a policy's own. */
  object?: GateOverride;
  asked: Partial<OverrideSpec>;
  standing: Standing;
  effect: string;
  madeAt?: number;
  endedAt?: number;
}

function ofObject(object: GateOverride): ListedOverride {
  const { metadata, spec, standing, ready } = object;
  return {
    key: metadata.uid,
    object,
    asked: spec,
    standing,
    effect: ready?.message ?? '',
    madeAt: timeOf(metadata.creationTimestamp),
    endedAt: standing === 'Ended' ? timeOf(ready?.lastTransitionTime) : undefined,
  };
}

function ofPolicy(policy: GatePolicy, own: Override): ListedOverride {
  const { state, until, reason, message = '' } = own;
  return {
    key: policy.metadata.uid,
    asked: { state, until, reason, policy: policy.getName() },
    standing: policy.isChangedBy(own) ? 'InForce' : 'NoEffect',
    effect: message,
  };
}

/** Those that have not ended come first, and then the newest. */
export function listOverrides(objects: GateOverride[], policies: GatePolicy[]): ListedOverride[] {
  const own = policies.flatMap(policy =>
    policy.overrides.filter(({ name }) => !name).map(it => ofPolicy(policy, it))
  );
  const rank = ({ standing }: ListedOverride): number => Number(standing === 'Ended');
  return [...own, ...objects.map(ofObject)].sort(
    (a, b) => rank(a) - rank(b) || (b.madeAt ?? 0) - (a.madeAt ?? 0)
  );
}
