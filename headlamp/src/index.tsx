import { registerRoute, registerSidebarEntry } from '@kinvolk/headlamp-plugin/lib';
import { ComponentType } from 'react';
import { Discovery } from './api/Discovery';
import { Heartbeat } from './api/Heartbeat';
import { Dialogs } from './components/Dialogs';
import { Staleness } from './components/Staleness';
import { WaitingSection } from './components/WaitingSection';
import { AdmissionCheckDetail } from './pages/AdmissionCheckDetail';
import { AdmissionCheckList } from './pages/AdmissionCheckList';
import { GateOverrideList } from './pages/GateOverrideList';
import { GatePolicyDetail } from './pages/GatePolicyDetail';
import { GatePolicyList } from './pages/GatePolicyList';
import { GateProviderDetail } from './pages/GateProviderDetail';
import { GateProviderList } from './pages/GateProviderList';
import { JobDetail } from './pages/JobDetail';
import { routes } from './routes';

function addPage(name: string, path: string, sidebar: string, Page: ComponentType): void {
  registerRoute({
    name,
    path,
    sidebar,
    exact: true,
    component: () => (
      <Discovery>
        <Heartbeat>
          <Staleness />
          <Dialogs>
            <Page />
          </Dialogs>
        </Heartbeat>
      </Discovery>
    ),
  });
}

function addList(name: string, path: string, label: string, Page: ComponentType): void {
  registerSidebarEntry({ parent: 'sluice', name, label, url: path });
  addPage(name, path, name, Page);
}

// Labels are registered outside React, so they cannot be translated.
registerSidebarEntry({
  parent: null,
  name: 'sluice',
  label: 'Sluice',
  url: '/sluice/waiting',
  icon: 'mdi:boom-gate',
});
addList(routes.waiting, '/sluice/waiting', 'Waiting Workloads', WaitingSection);
addList(routes.checks, '/sluice/admissionchecks', 'Admission Checks', AdmissionCheckList);
addList(routes.policies, '/sluice/gatepolicies', 'Gate Policies', GatePolicyList);
addList(routes.providers, '/sluice/gateproviders', 'Gate Providers', GateProviderList);
addList(routes.overrides, '/sluice/overrides', 'Overrides', GateOverrideList);
addPage(routes.job, '/sluice/waiting/:namespace/:name', routes.waiting, JobDetail);
addPage(routes.check, '/sluice/admissionchecks/:name', routes.checks, AdmissionCheckDetail);
addPage(routes.policy, '/sluice/gatepolicies/:name', routes.policies, GatePolicyDetail);
addPage(routes.provider, '/sluice/gateproviders/:name', routes.providers, GateProviderDetail);
